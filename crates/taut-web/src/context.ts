import { Body } from "./body.js";
import { Collider } from "./collider.js";
import type { Kind } from "./handle.js";
import { Joint } from "./joint.js";
import type * as native from "./native/taut.js";
import { Table } from "./table.js";

/** What a world and its objects share. The Rust half calls `body`, `collider` and `joint` to write an id. */
export class Context {
  readonly tables: Record<Kind, Table> = {
    body: new Table((id) => new Body(this, "body", id)),
    collider: new Table((id) => new Collider(this, "collider", id)),
    joint: new Table((id) => new Joint(this, "joint", id)),
  };
  /** Whether a `FixedStep` has the world in hand. */
  isAdvancing = false;
  #native: native.World | undefined;

  constructor(world: native.World) {
    this.#native = world;
  }

  get native(): native.World {
    if (this.#native === undefined) throw new Error("the world was freed; make a new one");
    return this.#native;
  }

  get isFreed(): boolean {
    return this.#native === undefined;
  }

  free(): void {
    this.requireIdle("world.free");
    this.#native?.free();
    this.#native = undefined;
  }

  requireIdle(call: string): void {
    if (this.isAdvancing) throw new Error(`${call} was called from within advance; call it before or after`);
  }

  body(id: bigint): Body {
    return this.tables.body.get(id) as Body;
  }

  collider(id: bigint): Collider {
    return this.tables.collider.get(id) as Collider;
  }

  joint(id: bigint): Joint {
    return this.tables.joint.get(id) as Joint;
  }

  /** Lists all that the world holds now, after it was loaded from elsewhere. */
  adopt(): void {
    for (const table of Object.values(this.tables)) table.prune();
    for (const list of ["ground", "bodies", "joints"]) this.native.property(this, list);
    for (const collider of this.native.property(this, "colliders") as Collider[]) collider.noteBody();
  }
}
