// One run's canvas, and what the pointer does on it.

import { make } from "taut/dom.js";
import { Renderer } from "taut/renderer.js";

/** @import { Vec } from "taut/math.js" */
/** @import { Run, Shown } from "taut/overlays.js" */
/** @import { Viewer } from "taut/viewer.js" */
/**
 * @typedef {{ body: number, point: Vec, floor: boolean }} Hit
 * @typedef {{ move: (place: Vec) => void, end: () => void }} Grip What takes over a gesture from the camera.
 */

/** A press that moves less than this many pixels is a click. */
const CLICK_PIXELS = 4;
/** Radians for a drag across half the height. */
const ORBIT_RATE = 1.6;
const NO_WEBGL = "Drawing the scene needs WebGL 2, which this browser lacks or has switched off.";

export class Panel {
  canvas = make("canvas", "");
  label = make("header", "");
  /** Says why there is nothing to see. */
  notice = make("p", "notice");
  element = make("section", "panel", this.label, make("div", "view", this.canvas, this.notice));
  renderer = Renderer.on(this.canvas);
  /** Where the pointer is, if it is over the canvas. @type {Vec | null} */
  hover = null;
  /** @type {Map<number, Vec>} */
  #pointers = new Map();
  /** @type {{ hit: Hit | null, travel: number, grip: Grip | null } | null} */
  #gesture = null;
  #viewer;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    const { canvas } = this;
    canvas.setAttribute("role", "img");
    canvas.ariaLabel = "The scene";
    canvas.onpointerdown = (event) => this.#press(event);
    canvas.onpointermove = (event) => this.#move(event);
    canvas.onpointerup = canvas.onpointercancel = (event) => this.#release(event);
    canvas.onpointerleave = () => (this.hover = null);
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.ondblclick = () => viewer.follow();
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
    canvas.addEventListener("webglcontextrestored", () => {
      this.renderer = Renderer.on(canvas);
      viewer.redraw();
    });
    new ResizeObserver(() => viewer.resized()).observe(canvas);
    document.body.classList.toggle("no-webgl", !this.renderer);
  }

  /** @type {(run: Run, time: number, shown: Shown, selected: number) => void} */
  draw(run, time, shown, selected) {
    const moment = run.track.momentAt(time);
    const nearest = run.track.times[moment.frame];
    const absence = `No data: this run ${time < nearest ? "starts" : "ends"} at ${Number(nearest.toFixed(4))} s.`;
    const notice = !this.renderer ? NO_WEBGL : moment.recorded ? "" : absence;
    if (this.notice.textContent !== notice) this.notice.textContent = notice;
    this.renderer?.draw(run, moment, this.#viewer.camera, shown, selected);
  }

  get aspect() {
    return this.canvas.clientWidth / this.canvas.clientHeight || 1;
  }

  /** In shares of half the height, from the centre, with y up. @param {PointerEvent} event */
  #placeOf(event) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [(2 * (event.clientX - left) - width) / height, 1 - (2 * (event.clientY - top)) / height];
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const place = this.#placeOf(event);
    this.canvas.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, place);
    this.#gesture?.grip?.end();
    const plain = this.#pointers.size === 1 && event.button === 0 && !event.shiftKey;
    const hit = plain && this.renderer ? this.renderer.pick(place, this.#viewer.camera) : null;
    this.#gesture = { hit, travel: plain ? 0 : Infinity, grip: hit && this.#viewer.grab(hit) };
  }

  /** @param {PointerEvent} event */
  #move(event) {
    const [gesture, from, to] = [this.#gesture, this.#pointers.get(event.pointerId), this.#placeOf(event)];
    this.hover = to;
    if (!gesture || !from) return;
    const other = [...this.#pointers.values()].find((place) => place !== from);
    const [x, y] = [to[0] - from[0], to[1] - from[1]];
    this.#pointers.set(event.pointerId, to);
    gesture.travel += (Math.hypot(x, y) * this.canvas.clientHeight) / 2;
    if (gesture.travel < CLICK_PIXELS) return;
    if (gesture.grip) return gesture.grip.move(to);
    this.#viewer.steer((camera) => {
      if (other) {
        const [before, after] = [from, to].map((place) => Math.hypot(place[0] - other[0], place[1] - other[1]) + 1e-3);
        camera.zoom(before / after);
        camera.pan(-x / 2, -y / 2);
      } else if (event.buttons === 1 && !event.shiftKey) camera.orbit(-ORBIT_RATE * x, -ORBIT_RATE * y);
      else camera.pan(-x, -y);
    });
  }

  /** @param {PointerEvent} event */
  #release(event) {
    const gesture = this.#gesture;
    this.#pointers.delete(event.pointerId);
    this.#gesture = null;
    gesture?.grip?.end();
    if (!gesture || (gesture.travel >= CLICK_PIXELS && !gesture.grip)) return;
    const { set } = this.#viewer.runs[this.#viewer.panels.indexOf(this)] ?? {};
    this.#viewer.select(gesture.hit && !gesture.hit.floor ? (set?.bodies[gesture.hit.body]?.name ?? null) : null);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.#viewer.steer((camera) => camera.zoom(Math.exp(pixels / 800)));
  }
}
