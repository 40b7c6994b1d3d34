// An orbiting camera, and the views that the renderer draws from.

import { embedded } from "taut/dom.js";
import { add, clamp, cross, dot, matrix, normalize, scale, subtract } from "taut/math.js";

/** @import { Vec } from "taut/math.js" */
/** @import { StageSet } from "taut/unpack.js" */
/** @typedef {{ right: Vec, up: Vec, back: Vec }} Basis */

/** @type {{ HALF_VIEW: number, FILL: number }} */
const { HALF_VIEW, FILL } = embedded("look");
/** The nearest and farthest depths that are drawn, in distances to the target. */
const [NEAR, FAR] = [0.02, 400];
/** Half the side of the sun's shadow map, in distances to the target. */
const SHADOW_REACH = 0.75;

/** @type {(back: Vec) => Basis} */
function basisFrom(back) {
  const right = normalize(cross([0, 0, 1], back));
  return { right, up: cross(back, right), back };
}

export class Camera {
  /** @type {Vec} */
  target = [0, 0, 0];
  azimuth = 0;
  elevation = 0;
  distance = 1;
  #sceneRadius = 1;

  get basis() {
    const level = Math.cos(this.elevation);
    return basisFrom([level * Math.cos(this.azimuth), level * Math.sin(this.azimuth), Math.sin(this.elevation)]);
  }

  get eye() {
    return add(this.target, scale(this.basis.back, this.distance));
  }

  /** Takes the set's own view, from as near as shows all of the action. @type {(set: StageSet, aspect: number) => void} */
  frame(set, aspect) {
    Object.assign(this, { target: set.target, azimuth: set.azimuth, elevation: set.elevation });
    this.orbit(0, 0);
    const { right, up, back } = this.basis;
    const needs = set.outline.map((point) => {
      const offset = subtract(point, this.target);
      const across = Math.max(Math.abs(dot(offset, right)) / aspect, Math.abs(dot(offset, up)));
      return across / (HALF_VIEW * FILL) + dot(offset, back);
    });
    this.#sceneRadius = set.radius;
    this.distance = Math.max(...needs) / set.zoom;
  }

  /** @type {(turn: number, rise: number) => void} */
  orbit(turn, rise) {
    this.azimuth += turn;
    this.elevation = clamp(this.elevation + rise, -1.57, 1.57);
  }

  /** Slides the view by shares of half its height. @type {(x: number, y: number) => void} */
  pan(x, y) {
    const { right, up } = this.basis;
    this.target = add(this.target, scale(add(scale(right, x), scale(up, y)), this.distance * HALF_VIEW));
  }

  /** @param {number} factor */
  zoom(factor) {
    this.distance = clamp(this.distance * factor, this.#sceneRadius * 1e-3, this.#sceneRadius * 1e3);
  }

  /** The point at a depth that is seen at x and y, in shares of half the height. @type {(x: number, y: number, depth: number) => Vec} */
  pointAt(x, y, depth) {
    const { right, up, back } = this.basis;
    const way = subtract(add(scale(right, x * HALF_VIEW), scale(up, y * HALF_VIEW)), back);
    return add(this.eye, scale(way, depth));
  }

  /** @param {Vec} point */
  depthOf(point) {
    return dot(subtract(this.eye, point), this.basis.back);
  }

  get depthRange() {
    return [NEAR * this.distance, FAR * this.distance];
  }

  /**
   * The matrix of a window on the view, whose centre and half size are in shares of half the height.
   * @type {(center: Vec, half: Vec) => Float32Array}
   */
  projection(center, half) {
    const { right, up, back } = this.basis;
    const [near, far] = this.depthRange;
    /** @type {(axis: Vec) => Vec} */
    const along = (axis) => [...axis, -dot(axis, this.eye)];
    const depth = along(scale(back, -1));
    const [x, y] = [right, up].map((axis, i) =>
      scale(subtract(scale(along(axis), 1 / HALF_VIEW), scale(depth, center[i])), 1 / half[i]),
    );
    const z = add(scale(depth, (far + near) / (far - near)), [0, 0, 0, (-2 * far * near) / (far - near)]);
    return matrix([x, y, z, depth]);
  }

  /** The sun's view of what this camera looks at, and half its side. @param {Vec} sun */
  sunView(sun) {
    const { right, up, back } = basisFrom(sun);
    const reach = SHADOW_REACH * this.distance;
    const rows = [right, up, scale(back, -1 / 8)].map((axis) => scale([...axis, -dot(axis, this.target)], 1 / reach));
    return { projection: matrix([...rows, [0, 0, 0, 1]]), reach };
  }
}
