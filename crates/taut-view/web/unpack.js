// Reads what src/page/pack.rs and src/page/set.rs wrote.

/** @import { Vec } from "taut/math.js" */

/**
 * @typedef {{ description: string, models: string }} PackedSet
 * @typedef {{ name: string, kind: string, mass: number, radius: number }} Body
 * @typedef {{ name: string, kind: string, bodies: (number | null)[], anchors: Vec[] }} Joint
 * @typedef {{ vertices: Float32Array, indices: Uint32Array, twoSided: boolean }} Model
 * @typedef {object} StageSet What does not change with time. Places are in stage space, whose z is up.
 * @property {Vec} origin The stage's origin in the world.
 * @property {Vec} turn The stage's orientation in the world.
 * @property {Vec} center
 * @property {number} radius
 * @property {number} tile
 * @property {number} cordRadius
 * @property {Vec[]} outline
 * @property {Vec} target
 * @property {number} azimuth
 * @property {number} elevation
 * @property {number} zoom
 * @property {Vec} sun
 * @property {Body[]} bodies
 * @property {Joint[]} joints
 * @property {Model[]} models
 * @property {{ model: number, floor: boolean, row: number[] }[]} pieces
 * @property {{ radius: number, color: Vec }[]} hair
 */

/** An anchor, a normal and a shade. */
export const VERTEX_FLOATS = 7;
const UNIT_QUANTUM = 0.01;

/** @param {string} base64 */
async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new ReadableStream({
    start(controller) {
      controller.enqueue(bytes);
      controller.close();
    },
  });
  return new Uint8Array(await new Response(stream.pipeThrough(new DecompressionStream("deflate"))).arrayBuffer());
}

export class Reader {
  #bytes;
  #next = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  /** @param {string} base64 */
  static async of(base64) {
    return new Reader(await inflate(base64));
  }

  whole() {
    // Arithmetic and not shifts, since values pass 32 bits.
    let value = 0;
    for (let weight = 1; ; weight *= 128) {
      const byte = this.#bytes[this.#next++];
      value += (byte & 127) * weight;
      if (!(byte & 128)) return value % 2 ? -(value + 1) / 2 : value / 2;
    }
  }

  /**
   * Reads `width` series of `count` values into the columns of a table.
   * @param {Float32Array | Uint32Array} table
   * @param {{ start?: number, stride: number, width: number, count: number }} place
   * @param {number} quantum
   * @param {"level" | "slope"} trend
   */
  columns(table, { start = 0, stride, width, count }, quantum, trend) {
    const sloped = trend === "slope";
    for (let column = start; column < start + width; column++) {
      for (let row = 0, last = 0, rate = 0; row < count; row++) {
        const change = this.whole() + rate;
        if (sloped && row > 0) rate = change;
        last += change;
        table[column + row * stride] = last * quantum;
      }
    }
  }
}

/** @type {(packed: PackedSet) => Promise<StageSet>} */
export async function unpackSet(packed) {
  const set = JSON.parse(new TextDecoder().decode(await inflate(packed.description)));
  const reader = await Reader.of(packed.models);
  /** @param {{ vertices: number, triangles: number, quantum: number, twoSided: boolean }} model */
  const readModel = ({ vertices: count, triangles, quantum, twoSided }) => {
    const vertices = new Float32Array(count * VERTEX_FLOATS);
    const indices = new Uint32Array(3 * triangles);
    reader.columns(vertices, { stride: VERTEX_FLOATS, width: 3, count }, quantum, "level");
    reader.columns(vertices, { start: 3, stride: VERTEX_FLOATS, width: 4, count }, UNIT_QUANTUM, "level");
    reader.columns(indices, { stride: 1, width: 1, count: indices.length }, 1, "level");
    return { vertices, indices, twoSided };
  };
  const [w, x, y, z] = set.turn;
  return { ...set, turn: [x, y, z, w], models: set.models.map(readModel) };
}
