// Plays recorded runs.

import { find, make } from "taut/dom.js";
import { onKeys } from "taut/keys.js";
import { clamp } from "taut/math.js";
import { RUN_COLORS, timeSpan } from "taut/plots.js";
import { INSTANT, Track, covers, nearestFrame, spacing } from "taut/track.js";
import { unpackSet } from "taut/unpack.js";
import { Viewer, showPlaying } from "taut/viewer.js";

/** @import { Figures, Parts } from "taut/track.js" */
/** @import { PackedSet } from "taut/unpack.js" */
/**
 * @typedef {object} PackedRun
 * @property {string} label
 * @property {string} caption
 * @property {number[]} highlighted
 * @property {string | null} note
 * @property {PackedSet} set
 * @property {Figures & Parts} track
 */

/** How long the last frame stays before the replay starts again, in s of the wall clock. */
const END_PAUSE = 1;
/** A longer gap between refreshes, in s, means that the page was hidden or busy. */
const LONGEST_GAP = 0.25;

class Playhead {
  playing = false;
  #viewer;
  #slider = find("scrub", HTMLInputElement);
  #waited = 0;
  #request = 0;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    const [start, end] = timeSpan(viewer.figures);
    this.start = start;
    this.end = end;
    Object.assign(this.#slider, { min: this.start, max: this.end });
  }

  /** @param {number} time */
  seek(time) {
    this.#viewer.time = clamp(time, this.start, this.end);
    this.#slider.valueAsNumber = this.#viewer.time;
    this.#waited = 0;
    this.#viewer.redraw();
  }

  /** Stops on the frame that is nearest to a time, moved on by some frames. @type {(time: number, frames?: number) => void} */
  stopAt(time, frames = 0) {
    // A step from the end of one run goes on among the frames of another.
    const onward = time + 2 * INSTANT * frames;
    const running = this.#viewer.figures.map(({ times }) => times).filter((times) => covers(times, onward, INSTANT));
    const finest = running.sort((a, b) => spacing(a) - spacing(b)).at(0);
    this.play(false);
    this.seek(finest ? finest[clamp(nearestFrame(finest, time) + frames, 0, finest.length - 1)] : time);
  }

  /** @param {boolean} playing */
  play(playing) {
    this.playing = playing && this.end > this.start;
    showPlaying(this.playing);
    cancelAnimationFrame(this.#request);
    if (this.playing && this.#viewer.time >= this.end) this.seek(this.start);
    if (this.playing) this.#tick(performance.now());
  }

  /** @param {number} before In ms. */
  #tick(before) {
    this.#request = requestAnimationFrame((now) => {
      const gap = clamp((now - before) / 1000, 0, LONGEST_GAP);
      if (this.#viewer.time < this.end) {
        this.seek(this.#viewer.time + gap * Number(find("speed", HTMLSelectElement).value));
        this.#viewer.draw();
      } else if ((this.#waited += gap) > END_PAUSE) this.seek(this.start);
      this.#tick(now);
    });
  }
}

/** @param {PackedRun[]} packedRuns */
export async function replay(packedRuns) {
  const viewer = new Viewer(packedRuns.length);
  const runs = [];
  for (const [index, packed] of packedRuns.entries()) {
    const set = await unpackSet(packed.set);
    runs.push({
      set,
      track: await Track.unpack(packed.track, set.bodies.length),
      highlighted: new Set(packed.highlighted),
    });
    const { label } = viewer.panels[index];
    label.style.borderColor = RUN_COLORS[index];
    if (packed.label) label.append(make("h2", "", packed.label));
    if (packed.caption) label.append(make("p", "", packed.caption));
  }
  const notes = new Set(packedRuns.flatMap(({ note }) => (note ? [`Note: ${note}.`] : [])));
  find("notes", HTMLElement).append(...[...notes].map((note) => make("p", "hint", note)));
  // Runs with different steps seldom end on the same instant.
  const finest = Math.min(...runs.map(({ track }) => spacing(track.times)));
  for (const { track } of runs) track.slack = Number.isFinite(finest) ? finest / 2 : INSTANT;
  viewer.runs = runs;
  viewer.figures = runs.map(({ track }) => track.figures);
  viewer.frame();

  const playhead = new Playhead(viewer);
  const slider = find("scrub", HTMLInputElement);
  const toggle = () => (playhead.playing ? playhead.stopAt(viewer.time) : playhead.play(true));
  const [back, forward] = [-1, 1].map((frames) => () => playhead.stopAt(viewer.time, frames));
  find("play", HTMLElement).onclick = toggle;
  find("back", HTMLElement).onclick = back;
  find("forward", HTMLElement).onclick = forward;
  slider.oninput = () => playhead.stopAt(slider.valueAsNumber);
  viewer.plots.onSeek = (time) => playhead.stopAt(time);
  const [Home, End] = [playhead.start, playhead.end].map((time) => () => playhead.stopAt(time));
  onKeys({ " ": toggle, ArrowLeft: back, ArrowRight: forward, Home, End });

  // An address that ends in #t=2.5 pauses at that time.
  const followAddress = () => {
    const wanted = Number.parseFloat(new URLSearchParams(location.hash.slice(1)).get("t") ?? "");
    if (Number.isFinite(wanted)) playhead.stopAt(wanted);
  };
  // Unlike hashchange, this also comes when the same address is entered again.
  addEventListener("popstate", followAddress);
  playhead.stopAt(playhead.start);
  playhead.play(!matchMedia("(prefers-reduced-motion)").matches);
  followAddress();
}
