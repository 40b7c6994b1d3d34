import { refusal } from "./errors.js";
import { requireLoaded } from "./init.js";
import * as native from "./native/taut.js";
import type { Pose, VectorLike } from "./vectors.js";

/**
 * Geometry, which any number of colliders and worlds may share. Sizes are in m and are full lengths, as in three.js.
 * Whatever has an `axis` stands along y unless that is given.
 */
export class Shape {
  #native: native.Shape | undefined;

  private constructor(make: () => native.Shape) {
    requireLoaded();
    this.#native = make();
  }

  static sphere(radius: number): Shape {
    return new Shape(() => native.Shape.sphere(radius));
  }

  static box(width: number, height: number, depth: number): Shape {
    return new Shape(() => native.Shape.cuboid(width, height, depth));
  }

  /** `length` is that of its straight part. */
  static capsule(radius: number, length: number, axis?: VectorLike): Shape {
    return new Shape(() => native.Shape.capsule(radius, length, axis));
  }

  static cylinder(radius: number, length: number, axis?: VectorLike): Shape {
    return new Shape(() => native.Shape.cylinder(radius, length, axis));
  }

  /** Its tip points along the axis. */
  static cone(radius: number, length: number, axis?: VectorLike): Shape {
    return new Shape(() => native.Shape.cone(radius, length, axis));
  }

  /** Endless ground that faces along the axis, and is solid behind. */
  static plane(axis?: VectorLike): Shape {
    return new Shape(() => native.Shape.plane(axis));
  }

  /** The convex hull of points, three numbers to each. */
  static hull(points: ArrayLike<number>): Shape {
    return new Shape(() => native.Shape.hull(Float32Array.from(numbers("points", points))));
  }

  /** Triangles, as in a `BufferGeometry`: three numbers to a vertex, and three indices, or else vertices, to a triangle. */
  static mesh(vertices: ArrayLike<number>, indices?: ArrayLike<number>): Shape {
    const positions = Float32Array.from(numbers("vertices", vertices));
    const corners = indices ?? Array.from({ length: positions.length / 3 }, (_, index) => index);
    return new Shape(() => native.Shape.mesh(positions, Float64Array.from(numbers("indices", corners))));
  }

  /** Terrain that is centred on the origin. Its heights come in rows of `columns` along x, from the least x and z. */
  static heightField(heights: ArrayLike<number>, columns: number, width: number, depth: number): Shape {
    const values = Float32Array.from(numbers("heights", heights));
    return new Shape(() => native.Shape.height_field(values, columns, width, depth));
  }

  /** Many shapes as one, which is quicker than thousands of colliders on a moving body. */
  static compound(parts: readonly (Pose & { shape: Shape })[]): Shape {
    if (!Array.isArray(parts)) throw refusal("parts", parts, "give an array");
    return new Shape(() => {
      const gathered = new native.Parts();
      try {
        for (const [index, part] of parts.entries()) {
          gathered.add(Shape.nativeOf(`parts[${index}].shape`, part?.shape), { ...part, shape: undefined });
        }
        return native.Shape.compound(gathered);
      } finally {
        gathered.free();
      }
    });
  }

  /** Lets go of its memory now, and not when it is collected. Colliders that have it keep it. */
  free(): void {
    this.#native?.free();
    this.#native = undefined;
  }

  /** @internal */
  static nativeOf(name: string, shape: unknown): native.Shape {
    if (!(shape instanceof Shape)) throw refusal(name, shape, "give a Shape, such as Shape.sphere(0.5)");
    if (shape.#native === undefined) throw refusal(name, "freed", "make a new one");
    return shape.#native;
  }
}

function numbers(name: string, values: ArrayLike<number>): ArrayLike<number> {
  if (ArrayBuffer.isView(values)) return values;
  if (!Array.isArray(values)) throw refusal(name, values, "give an array or a typed array of numbers");
  const index = values.findIndex((value) => typeof value !== "number");
  if (index >= 0) throw refusal(`${name}[${index}]`, values[index], "give a flat array of numbers");
  return values;
}
