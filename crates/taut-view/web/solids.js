// The bodies' shapes, with one instanced draw for each model.

import { setAttributes } from "taut/gl.js";
import { VERTEX_FLOATS } from "taut/unpack.js";

/** @import { Model, StageSet } from "taut/unpack.js" */
/** @typedef {"solid" | "floor" | "glass"} Layer */

/** A place and a body, a rotation, a scale and a rounding, a colour and an opacity. */
const ROW_FLOATS = 16;

export class Solids {
  #gl;
  /** @type {WebGLBuffer[]} */
  #buffers = [];
  #batches;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {StageSet} set
   */
  constructor(gl, set) {
    this.#gl = gl;
    /** @type {Map<string, { layer: Layer, model: Model, rows: number[] }>} */
    const groups = new Map();
    for (const { model, floor, row } of set.pieces) {
      const layer = row[ROW_FLOATS - 1] < 1 ? "glass" : floor ? "floor" : "solid";
      const group = groups.get(`${layer} ${model}`) ?? { layer, model: set.models[model], rows: [] };
      groups.set(`${layer} ${model}`, group);
      group.rows.push(...row);
    }
    this.#batches = [...groups.values()].map(({ layer, model, rows }) => {
      const array = gl.createVertexArray();
      gl.bindVertexArray(array);
      this.#upload(gl.ELEMENT_ARRAY_BUFFER, model.indices);
      this.#upload(gl.ARRAY_BUFFER, model.vertices);
      setAttributes(gl, { first: 0, sizes: [3, 4], stride: VERTEX_FLOATS, instanced: false });
      this.#upload(gl.ARRAY_BUFFER, new Float32Array(rows));
      setAttributes(gl, { first: 2, sizes: [4, 4, 4, 4], stride: ROW_FLOATS, instanced: true });
      return { layer, model, array, count: rows.length / ROW_FLOATS };
    });
  }

  /** @type {(target: number, data: Float32Array | Uint32Array) => void} */
  #upload(target, data) {
    const buffer = this.#gl.createBuffer();
    this.#gl.bindBuffer(target, buffer);
    this.#gl.bufferData(target, data, this.#gl.STATIC_DRAW);
    this.#buffers.push(buffer);
  }

  /** Draws with the current program. @param {Layer[]} layers */
  draw(...layers) {
    const gl = this.#gl;
    for (const { layer, model, array, count } of this.#batches) {
      if (!layers.includes(layer)) continue;
      if (model.twoSided) gl.disable(gl.CULL_FACE);
      else gl.enable(gl.CULL_FACE);
      gl.bindVertexArray(array);
      gl.drawElementsInstanced(gl.TRIANGLES, model.indices.length, gl.UNSIGNED_INT, 0, count);
    }
    gl.disable(gl.CULL_FACE);
  }

  dispose() {
    this.#buffers.forEach((buffer) => this.#gl.deleteBuffer(buffer));
    this.#batches.forEach(({ array }) => this.#gl.deleteVertexArray(array));
  }
}
