// Draws one run on one canvas: the sun's depth, the view's depth, then the picture.

import { embedded } from "taut/dom.js";
import { Program, Surface } from "taut/gl.js";
import { LineBuffer } from "taut/lines.js";
import { fibres, marks, tint } from "taut/overlays.js";
import * as glsl from "taut/shaders.js";
import { Solids } from "taut/solids.js";

/** @import { Camera } from "taut/camera.js" */
/** @import { Uniforms } from "taut/gl.js" */
/** @import { Lines } from "taut/lines.js" */
/** @import { Vec } from "taut/math.js" */
/** @import { Run, Shown } from "taut/overlays.js" */
/** @import { Moment } from "taut/track.js" */
/** @import { StageSet } from "taut/unpack.js" */

/** @type {{ HALF_VIEW: number }} */
const { HALF_VIEW } = embedded("look");
const BODY_FLOATS = 12;
/** How far a crevice darkens, in distances to the camera's target. */
const CREVICE = 0.03;
/** A dense screen gets no more pixels than this, which an integrated GPU can still fill 60 times a second. */
const MAX_PIXELS = 3.5e6;

export class Renderer {
  #gl;
  #programs;
  #surfaces;
  /** @type {{ set: StageSet, solids: Solids, table: Float32Array } | null} */
  #loaded = null;
  /** @type {LineBuffer[]} */
  #lineBuffers = [];

  /** A renderer, unless the browser lacks WebGL 2. @param {HTMLCanvasElement} canvas */
  static on(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false });
    return gl && new Renderer(canvas, gl);
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   */
  constructor(canvas, gl) {
    this.canvas = canvas;
    this.#gl = gl;
    this.#programs = {
      backdrop: new Program(gl, glsl.BACKDROP_VERTEX, glsl.BACKDROP_FRAGMENT),
      solid: new Program(gl, glsl.SOLID_VERTEX, glsl.SOLID_FRAGMENT),
      solidDepth: new Program(gl, glsl.SOLID_VERTEX, glsl.DEPTH_FRAGMENT),
      pick: new Program(gl, glsl.SOLID_VERTEX, glsl.PICK_FRAGMENT),
      fibre: new Program(gl, glsl.LINE_VERTEX, glsl.FIBRE_FRAGMENT),
      fibreDepth: new Program(gl, glsl.LINE_VERTEX, glsl.DEPTH_FRAGMENT),
      mark: new Program(gl, glsl.LINE_VERTEX, glsl.MARK_FRAGMENT),
    };
    this.#surfaces = {
      bodies: new Surface(gl, 0, gl.RGBA32F),
      sunDepth: new Surface(gl, 1, gl.DEPTH_COMPONENT24),
      viewDepth: new Surface(gl, 2, gl.DEPTH_COMPONENT24),
      hit: new Surface(gl, 3, gl.RGBA32UI),
      hitDepth: new Surface(gl, 4, gl.DEPTH_COMPONENT24),
    };
    const units = Object.fromEntries(Object.entries(this.#surfaces).map(([name, { unit }]) => [name, unit]));
    Object.values(this.#programs).forEach((program) => program.use(units));
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
  }

  /** @type {(run: Run, moment: Moment, camera: Camera, shown: Shown, selected: number) => void} */
  draw(run, moment, camera, shown, selected) {
    const gl = this.#gl;
    const { canvas } = this;
    const density = Math.min(devicePixelRatio, Math.sqrt(MAX_PIXELS / (canvas.clientWidth * canvas.clientHeight)));
    const screen = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * density)));
    if (canvas.width !== screen[0] || canvas.height !== screen[1]) [canvas.width, canvas.height] = screen;
    const solids = this.#placeBodies(run, moment, shown);
    const lit = moment.recorded ? fibres(run, moment) : [];
    const over = (moment.recorded ? marks(run, moment, shown) : []).map((lines) => ({
      ...lines,
      pixels: lines.pixels * density,
    }));
    [...lit, ...over].forEach((lines, index) => (this.#lineBuffers[index] ??= new LineBuffer(gl)).fill(lines.points));

    const { sun, center, radius, tile } = run.set;
    const sunView = camera.sunView(sun);
    const side = screen[1] > 600 ? 3072 : 1536;
    const view = {
      projection: camera.projection([0, 0], [screen[0] / screen[1], 1]),
      screen,
      focus: screen[1] / (2 * HALF_VIEW),
    };
    gl.enable(gl.DEPTH_TEST);
    this.#drawDepth(this.#surfaces.sunDepth, solids, lit, {
      projection: sunView.projection,
      screen: [side, side],
      focus: side / (2 * sunView.reach),
    });
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.LINEAR);
    this.#drawDepth(this.#surfaces.viewDepth, solids, lit, view);
    this.#programs.solidDepth.use({});
    solids.draw("floor");

    this.#drawPicture(solids, lit, over, {
      ...view,
      ...camera.basis,
      ...{ sun, center, radius, tile, selected },
      eye: camera.eye,
      depthRange: camera.depthRange,
      crevice: CREVICE * camera.distance,
      sunProjection: sunView.projection,
      sunTexel: (2 * sunView.reach) / side,
    });
  }

  /** Sends the bodies' poses and tints, and their shapes if those are new. @type {(run: Run, moment: Moment, shown: Shown) => Solids} */
  #placeBodies(run, moment, shown) {
    const gl = this.#gl;
    const rows = Math.ceil(Math.max(run.track.bodies, 1) / glsl.BODIES_PER_ROW);
    if (this.#loaded?.set !== run.set) {
      this.#loaded?.solids.dispose();
      const table = new Float32Array(rows * glsl.BODIES_PER_ROW * BODY_FLOATS);
      this.#loaded = { set: run.set, solids: new Solids(gl, run.set), table };
    }
    const { solids, table } = this.#loaded;
    for (let body = 0; body < run.track.bodies; body++) {
      run.track.writePose(body, moment, table, body * BODY_FLOATS);
      table.set(tint(run, body, moment, shown), body * BODY_FLOATS + 8);
    }
    this.#surfaces.bodies.resize(3 * glsl.BODIES_PER_ROW, rows);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, 3 * glsl.BODIES_PER_ROW, rows, gl.RGBA, gl.FLOAT, table);
    return solids;
  }

  /** @type {(surface: Surface, solids: Solids, lit: Lines[], view: Uniforms & { screen: Vec }) => void} */
  #drawDepth(surface, solids, lit, view) {
    surface.resize(view.screen[0], view.screen[1]);
    surface.drawInto(this.#gl.DEPTH_ATTACHMENT);
    this.#gl.clear(this.#gl.DEPTH_BUFFER_BIT);
    this.#programs.solidDepth.use(view);
    solids.draw("solid");
    this.#drawLines(this.#programs.fibreDepth, view, lit, 0);
  }

  /** @type {(solids: Solids, lit: Lines[], over: Lines[], uniforms: Uniforms) => void} */
  #drawPicture(solids, lit, over, uniforms) {
    const gl = this.#gl;
    const { backdrop, solid, fibre, mark } = this.#programs;
    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    gl.disable(gl.DEPTH_TEST);
    gl.bindVertexArray(null);
    backdrop.use(uniforms);
    gl.drawArrays(gl.TRIANGLES, 0, 3);

    gl.enable(gl.DEPTH_TEST);
    this.#drawLines(fibre, uniforms, lit, 0);
    solid.use({ ...uniforms, isFloor: 0 });
    solids.draw("solid");
    solid.use({ isFloor: 1 });
    solids.draw("floor");

    gl.enable(gl.BLEND);
    gl.depthMask(false);
    solid.use({ isFloor: 0 });
    solids.draw("glass");
    gl.disable(gl.DEPTH_TEST);
    this.#drawLines(mark, { ...uniforms, capped: 1 }, over, lit.length);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
  }

  /** @type {(program: Program, uniforms: Uniforms, all: Lines[], firstBuffer: number) => void} */
  #drawLines(program, uniforms, all, firstBuffer) {
    all.forEach(({ color, pixels }, index) => {
      program.use({ ...uniforms, color, leastPixels: pixels });
      this.#lineBuffers[firstBuffer + index].draw();
    });
  }

  /**
   * What the last picture shows at a place, given in shares of half its height from its centre. Glass is seen through.
   * @type {(place: Vec, camera: Camera) => { body: number, point: Vec, floor: boolean } | null}
   */
  pick(place, camera) {
    const gl = this.#gl;
    const { hit, hitDepth } = this.#surfaces;
    if (!this.#loaded) return null;
    hit.resize(1, 1);
    hitDepth.resize(1, 1);
    hitDepth.drawInto(gl.DEPTH_ATTACHMENT, hit.framebuffer);
    hit.drawInto(gl.COLOR_ATTACHMENT0);
    gl.clearBufferuiv(gl.COLOR, 0, [0, 0, 0, 0]);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    gl.enable(gl.DEPTH_TEST);
    // A window much narrower than this would lose the floor's huge triangles to rounding.
    this.#programs.pick.use({ projection: camera.projection(place, [0.02, 0.02]) });
    this.#loaded.solids.draw("solid", "floor");
    const words = new Uint32Array(4);
    gl.readPixels(0, 0, 1, 1, gl.RGBA_INTEGER, gl.UNSIGNED_INT, words);
    const body = words[3] - 1;
    const floor = this.#loaded.set.pieces.some((piece) => piece.floor && piece.row[3] === body);
    return body < 0 ? null : { body, point: [...new Float32Array(words.buffer, 0, 3)], floor };
  }
}
