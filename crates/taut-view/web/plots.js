// Plots of energy, joint error and step time, with a playhead.

import { find, make, quantity } from "taut/dom.js";
import { clamp } from "taut/math.js";
import { nearestFrame } from "taut/track.js";

/** @import { Figures } from "taut/track.js" */

/** One for each run. */
export const RUN_COLORS = ["#2f6fd6", "#e8543f", "#1fa38a", "#7a5cd6"];

/** @type {{ key: Exclude<keyof Figures, "times">, title: string, unit: string, factor: number, fromZero: boolean }[]} */
const PLOTS = [
  { key: "energy", title: "Energy", unit: "J", factor: 1, fromZero: false },
  { key: "jointError", title: "Worst joint error", unit: "m", factor: 1, fromZero: true },
  { key: "stepMs", title: "Step time", unit: "s", factor: 1e-3, fromZero: true },
];

/** The least share of its size that a plot spans, so that rounding does not look like an event. */
const LEAST_SPAN = 1e-3;

class Plot {
  values = make("span", "values");
  limits = [make("span", "limit low"), make("span", "limit high")];
  canvas = make("canvas", "");
  playhead = make("span", "playhead");
  /** @type {{ runs: Figures[], width: number } | null} */
  #drawn = null;

  /** @param {(typeof PLOTS)[number]} kind */
  constructor(kind) {
    this.kind = kind;
    this.area = make("div", "area", this.canvas, ...this.limits, this.playhead);
    this.element = make("figure", "plot", make("figcaption", "", kind.title, this.values), this.area);
  }

  /** @type {(runs: Figures[], span: number[], time: number, recorded: boolean[]) => void} */
  show(runs, [start, end], time, recorded) {
    const { key, unit, factor } = this.kind;
    const readings = runs.map((run, index) => {
      const value = run[key][nearestFrame(run.times, time)];
      const blank = !recorded[index] || (key === "stepMs" && value === 0);
      const reading = make("b", "", blank ? "–" : quantity(value === null ? null : value * factor, unit));
      reading.style.color = RUN_COLORS[index];
      return reading;
    });
    this.values.replaceChildren(...readings);
    this.playhead.style.left = `${100 * clamp((time - start) / (end - start || 1), 0, 1)}%`;
    const width = this.canvas.clientWidth;
    if (this.#drawn?.runs !== runs || this.#drawn.width !== width) this.#drawCurves(runs, start, end);
    this.#drawn = { runs, width };
  }

  /** @type {(runs: Figures[], start: number, end: number) => void} */
  #drawCurves(runs, start, end) {
    const { canvas, kind } = this;
    const values = runs.flatMap((run) => run[kind.key]).filter(Number.isFinite);
    const low = values.reduce((a, b) => Math.min(a, b), kind.fromZero ? 0 : Infinity);
    const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
    const span = Math.max(high - low, LEAST_SPAN * Math.abs(high)) || 1;
    [low, high].forEach((limit, index) => (this.limits[index].textContent = quantity(limit * kind.factor, kind.unit)));
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { lineWidth: 1.4, lineJoin: "round", lineCap: "round" });
    runs.forEach((run, index) => {
      pen.beginPath();
      // A step time of zero was not measured.
      const curve = kind.key === "stepMs" ? run.stepMs.map((value) => value || NaN) : run[kind.key];
      curve.forEach((value, frame) => {
        if (!Number.isFinite(value)) return;
        const x = (width * (run.times[frame] - start)) / (end - start || 1);
        const y = height - 3 - ((height - 6) * (value - low)) / span;
        // The curve breaks where values are unknown.
        if (!Number.isFinite(curve[frame - 1])) pen.moveTo(x, y);
        pen.lineTo(x, y);
      });
      pen.strokeStyle = RUN_COLORS[index];
      pen.stroke();
    });
  }
}

export class Plots {
  #plots = PLOTS.map((kind) => new Plot(kind));
  #span = [0, 0];
  /** Called with the time that the user points at. @type {(time: number) => void} */
  onSeek = () => {};

  constructor() {
    for (const { element, area } of this.#plots) {
      find("plots", HTMLElement).append(element);
      area.onpointerdown = area.onpointermove = (event) => {
        const { left, width } = area.getBoundingClientRect();
        const [start, end] = this.#span;
        if (event.buttons === 1) this.onSeek(start + ((end - start) * (event.clientX - left)) / width);
      };
    }
  }

  /** The curves are drawn again only when `runs` is another array. @type {(runs: Figures[], time: number, recorded: boolean[]) => void} */
  show(runs, time, recorded) {
    this.#span = timeSpan(runs);
    this.#plots.forEach((plot) => plot.show(runs, this.#span, time, recorded));
  }
}

/** The first and last times of any run. @type {(runs: Figures[]) => number[]} */
export function timeSpan(runs) {
  return [
    Math.min(...runs.map(({ times }) => times[0])),
    Math.max(...runs.map(({ times }) => times[times.length - 1])),
  ];
}
