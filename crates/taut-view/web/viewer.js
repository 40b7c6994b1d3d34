// What replays and the sandbox share: the panels, one camera, the selection, the overlays and the plots.

import { Camera } from "taut/camera.js";
import { find } from "taut/dom.js";
import { inspect } from "taut/inspector.js";
import { onKeys } from "taut/keys.js";
import { Panel } from "taut/panel.js";
import { Plots } from "taut/plots.js";
import { Search } from "taut/search.js";

/** @import { Run, Shown } from "taut/overlays.js" */
/** @import { Grip, Hit } from "taut/panel.js" */
/** @import { Figures } from "taut/track.js" */

/** A followed body is seen from at most this many of its radii. */
const FOLLOW_DISTANCE = 25;

export class Viewer {
  camera = new Camera();
  plots = new Plots();
  /** @type {Run[]} */
  runs = [];
  /** @type {Figures[]} */
  figures = [];
  time = 0;
  /** Bodies are selected by name, which is the same in every run. @type {string | null} */
  selected = null;
  /** Offers a press on a body to whoever wants to drag it. @type {(hit: Hit) => Grip | null} */
  grab = () => null;
  #search = new Search(this);
  #following = false;
  #steered = false;
  #drawDue = false;

  /** @param {number} count The number of runs. */
  constructor(count) {
    this.panels = Array.from({ length: count }, () => new Panel(this));
    find("panels", HTMLElement).append(...this.panels.map((panel) => panel.element));
    find("overlays", HTMLElement).onchange = () => this.redraw();
    find("frame", HTMLElement).onclick = () => this.frame();
    /** @type {(id: string) => () => void} */
    const toggle = (id) => () => find(id, HTMLInputElement).click();
    onKeys({
      c: toggle("contacts"),
      j: toggle("joints"),
      z: toggle("sleep"),
      i: toggle("solver"),
      f: () => this.frame(),
      t: () => this.follow(),
      Escape: () => this.select(null),
    });
  }

  /** @returns {Shown} */
  get shown() {
    const [contacts, joints, sleep, solver] = ["contacts", "joints", "sleep", "solver"].map(
      (id) => find(id, HTMLInputElement).checked,
    );
    return { contacts, joints, sleep, solver };
  }

  /** Shows the whole scene. */
  frame() {
    if (this.runs.length > 0) this.camera.frame(this.runs[0].set, this.panels[0].aspect);
    this.#following = this.#steered = false;
    this.redraw();
  }

  resized() {
    if (this.#steered) this.redraw();
    else this.frame();
  }

  /** Moves the camera, which from then on is the user's. @param {(camera: Camera) => void} move */
  steer(move) {
    move(this.camera);
    this.#steered = true;
    this.redraw();
  }

  /** Keeps the selected body in the middle of the view. */
  follow() {
    const body = this.runs[0]?.set.bodies.find(({ name }) => name === this.selected);
    if (!body) return;
    this.#following = true;
    this.steer((camera) => camera.zoom(Math.min(1, (FOLLOW_DISTANCE * body.radius) / camera.distance || 1)));
  }

  /** @param {string | null} name */
  select(name) {
    this.#following &&= name === this.selected;
    this.selected = name;
    this.redraw();
  }

  /** Draws before the next refresh of the screen. Nothing is drawn while nothing changes. */
  redraw() {
    if (!this.#drawDue) requestAnimationFrame(() => this.#drawDue && this.draw());
    this.#drawDue = true;
  }

  draw() {
    this.#drawDue = false;
    if (this.runs.length === 0) return;
    const { shown } = this;
    this.runs.forEach((run, index) => {
      const selected = run.set.bodies.findIndex(({ name }) => name === this.selected);
      if (this.#following && index === 0 && selected >= 0)
        this.camera.target = run.track.pose(selected, run.track.momentAt(this.time)).position;
      this.panels[index].draw(run, this.time, shown, selected);
    });
    const recorded = this.runs.map(({ track }) => track.momentAt(this.time).recorded);
    this.plots.show(this.figures, this.time, recorded);
    this.#search.show();
    inspect(this.runs, this.selected, this.time);
    find("clock", HTMLElement).textContent = `${this.time.toFixed(3)} s`;
    document.body.classList.remove("loading");
  }
}

/** Shows whether time is running. @param {boolean} playing */
export function showPlaying(playing) {
  const button = find("play", HTMLButtonElement);
  button.classList.toggle("playing", playing);
  button.ariaLabel = playing ? "Pause" : "Play";
}
