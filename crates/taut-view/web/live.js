// The sandbox: asks the server for each frame, and sends it what the user does. See src/live/protocol.rs.

import { complain, find, make } from "taut/dom.js";
import { onSettings, showSettings, showValue } from "taut/fields.js";
import { onKeys } from "taut/keys.js";
import { add, inverse, rotate, subtract } from "taut/math.js";
import { Track } from "taut/track.js";
import { unpackSet } from "taut/unpack.js";
import { Viewer, showPlaying } from "taut/viewer.js";

/** @import { Settings } from "taut/fields.js" */
/** @import { Grip, Hit } from "taut/panel.js" */
/** @import { Figures, Parts } from "taut/track.js" */
/** @import { PackedSet, StageSet } from "taut/unpack.js" */
/**
 * @typedef {{ do: string, [field: string]: unknown }} Command
 * @typedef {{ name: string, description: string }} Choice
 * @typedef {{ title: string, settings?: Settings, ownSettings?: Settings, track: Figures & Parts }} Scene
 * @typedef {object} Report
 * @property {number} revision
 * @property {number} opened
 * @property {boolean} [watching] Whether a program steps the world, and the page only looks on.
 * @property {boolean} playing
 * @property {number} speed
 * @property {string | null} problem
 * @property {Choice[]} [choices] Comes with a new revision.
 * @property {string | null} [own] The title of the user's own scene. Comes with a new revision.
 * @property {PackedSet | null} [set] Comes with a new revision.
 * @property {Scene} [scene]
 */

/** How much of the past the plots show, in s. */
const HISTORY = 10;
/** The wait between polls while paused, and between tries to reach the server, in ms. */
const [IDLE_WAIT, RETRY_WAIT] = [200, 1000];
/** A ball starts this share of the way from the eye to its mark. */
const THROW_START = 0.35;
/** @type {(keyof Figures)[]} */
const FIGURES = ["times", "energy", "jointError", "stepMs"];

class Sandbox {
  viewer = new Viewer(1);
  playing = true;
  #watching = false;
  #revision = 0;
  #opened = 0;
  /** @type {StageSet | null} */
  #set = null;
  /** The packed poses that are on show. They change while paused if bodies wake. */
  #poses = "";
  /** @type {Command[]} */
  #commands = [{ do: "release" }]; // An earlier page may have closed in the middle of a drag.
  #wake = () => {};

  /** @param {Command} command */
  send(command) {
    if (command.do === "drag" && this.#commands.at(-1)?.do === "drag") this.#commands.pop();
    this.#commands.push(command);
    this.#wake();
  }

  async run() {
    for (;;) {
      const refreshed = new Promise(requestAnimationFrame);
      const report = await this.#poll();
      if (report) await this.#show(report);
      const idle = !(this.playing && this.#set) && this.#commands.length === 0;
      if (!report || idle) {
        await new Promise((resolve) => {
          this.#wake = () => resolve(null);
          setTimeout(resolve, report ? IDLE_WAIT : RETRY_WAIT);
        });
      }
      await refreshed;
    }
  }

  /** @returns {Promise<Report | null>} */
  async #poll() {
    const poll = { revision: this.#revision, commands: this.#commands.splice(0), contacts: this.viewer.shown.contacts };
    try {
      const response = await fetch("poll", {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify(poll),
      });
      if (response.ok) return await response.json();
      complain(await response.text());
    } catch {
      complain(this.#watching ? "The view has closed." : "The sandbox has stopped. Run taut view again to go on.");
    }
    return null;
  }

  /** @param {Report} report */
  async #show({ revision, opened, watching, playing, speed, problem, choices, own, set: packedSet, scene }) {
    const { viewer } = this;
    const before = viewer.runs.at(0);
    const set = packedSet === undefined ? this.#set : packedSet && (await unpackSet(packedSet));
    this.#revision = revision;
    this.#set = set;
    this.#watching = document.body.classList.toggle("watching", watching === true);
    this.playing = playing;
    showPlaying(playing);
    complain(problem);
    showValue(find("speed", HTMLSelectElement), speed);
    if (choices) this.#offer(choices, own ?? null);
    document.body.classList.toggle("empty", !scene);
    if (!scene || !set) return document.body.classList.remove("loading");

    document.title = find("title", HTMLElement).textContent = scene.title || "taut";
    if (scene.settings && scene.ownSettings) showSettings(scene.settings, scene.ownSettings);
    const track = await Track.unpack(scene.track, set.bodies.length);
    const same =
      before?.set === set && viewer.time === track.times[0] && before.track.contacts.length === track.contacts.length;
    if (same && this.#poses === scene.track.poses.data) return;
    this.#poses = scene.track.poses.data;
    viewer.runs = [{ set, track, highlighted: new Set() }];
    viewer.figures = [extended(viewer.figures.at(0), track.figures)];
    viewer.time = track.times[0];
    if (opened !== this.#opened) {
      find("gallery", HTMLElement).hidden = true;
      viewer.select(null);
      viewer.frame();
    } else if (before && before.set !== set) {
      // A reloaded scene may have moved its stage. The camera stays where it was in the world.
      viewer.camera.target = add(
        viewer.camera.target,
        rotate(inverse(set.turn), subtract(before.set.origin, set.origin)),
      );
    }
    this.#opened = opened;
    viewer.redraw();
  }

  /** @type {(choices: Choice[], own: string | null) => void} */
  #offer(choices, own) {
    const cards = choices.map(({ name, description }) => {
      const card = make("button", "card", make("b", "", name), make("span", "", description));
      card.onclick = () => this.send({ do: "open", name });
      return card;
    });
    find("choices", HTMLElement).replaceChildren(...cards);
    find("own", HTMLElement).hidden = own === null;
    find("own-title", HTMLElement).textContent = own || "Untitled";
    find("examples", HTMLElement).hidden = choices.length === 0;
    if (!this.#set) find("gallery", HTMLElement).hidden = false;
  }

  /** Holds a point of a body, and moves it parallel to the screen. @type {(hit: Hit) => Grip | null} */
  grab({ body, point }) {
    const { camera, runs, time } = this.viewer;
    const { set, track } = runs[0];
    if (this.#watching || set.bodies[body]?.kind !== "dynamic") return null;
    const { position, rotation } = track.pose(body, track.momentAt(time));
    const held = rotate(inverse(rotation), subtract(point, position));
    const depth = camera.depthOf(point);
    return {
      move: ([x, y]) => {
        if (!this.playing) this.send({ do: "play", playing: true });
        this.send({ do: "drag", body, point: held, target: camera.pointAt(x, y, depth) });
      },
      end: () => this.send({ do: "release" }),
    };
  }

  /** Throws a ball at what is under the pointer, or else in the middle of the view. */
  throwBall() {
    const { camera, panels } = this.viewer;
    const [x, y] = panels[0].hover ?? [0, 0];
    const hit = panels[0].renderer?.pick([x, y], camera);
    const depth = Math.min(hit ? camera.depthOf(hit.point) : camera.distance, 2 * camera.distance);
    this.send({ do: "throw", from: camera.pointAt(x, y, THROW_START * depth), at: camera.pointAt(x, y, depth) });
    this.send({ do: "play", playing: true });
  }
}

/** The recent past with one more frame; a frame from before its end starts afresh. @type {(past: Figures | undefined, now: Figures) => Figures} */
function extended(past, now) {
  const [time] = now.times;
  if (!past || time < past.times[past.times.length - 1]) return now;
  const recent = past.times.map((earlier) => earlier >= time - HISTORY && earlier < time);
  const joined = { ...now };
  for (const key of FIGURES) joined[key] = [...past[key].filter((_, index) => recent[index]), ...now[key]];
  return joined;
}

export function live() {
  const sandbox = new Sandbox();
  const toggle = () => sandbox.send({ do: "play", playing: !sandbox.playing });
  const [step, reset] = ["step", "reset"].map((name) => () => sandbox.send({ do: name }));
  const throwBall = () => sandbox.throwBall();
  const speed = find("speed", HTMLSelectElement);
  const gallery = find("gallery", HTMLElement);
  sandbox.viewer.grab = (hit) => sandbox.grab(hit);
  find("play", HTMLElement).onclick = toggle;
  find("forward", HTMLElement).onclick = step;
  find("reset", HTMLElement).onclick = reset;
  find("throw", HTMLElement).onclick = throwBall;
  find("examples", HTMLElement).onclick = () => (gallery.hidden = !gallery.hidden);
  find("own-card", HTMLElement).onclick = () => sandbox.send({ do: "open", name: null });
  find("restore", HTMLElement).onclick = () => sandbox.send({ do: "restore" });
  speed.onchange = () => sandbox.send({ do: "speed", speed: Number(speed.value) });
  onSettings((change) => sandbox.send({ do: "settings", ...change }));
  onKeys({ " ": toggle, ArrowRight: step, r: reset, b: throwBall });
  return sandbox.run();
}
