import type { Context } from "./context.js";
import { refusal } from "./errors.js";

export type Kind = "body" | "collider" | "joint";

/** Stands for a body, a collider or a joint. Each has one such object, so compare them with `===`. */
export abstract class Handle {
  /** The same in worlds that are built alike or restored from one snapshot, and equal to `to_bits` of the Rust id. */
  readonly id: bigint;
  /** A small number for indexing tables. A later object may reuse it once this one is removed. */
  readonly index: number;
  /** Yours to use. It is not stored in a snapshot's bytes. */
  userData: any;

  readonly #context: Context;
  readonly #kind: Kind;

  /** @internal */
  constructor(context: Context, kind: Kind, id: bigint) {
    this.#context = context;
    this.#kind = kind;
    this.id = id;
    this.index = Number(BigInt.asUintN(32, id));
  }

  /** Whether it is in its world. If not, using it throws. */
  get exists(): boolean {
    const context = this.#context;
    return !context.isFreed && context.tables[this.#kind].lists(this) && context.native.holds(this.#kind, this.id);
  }

  /** @internal */
  get context(): Context {
    return this.#context;
  }

  /** Its world's native half. The engine checks the id, but cannot tell that a restore has given it to another. @internal */
  get native(): Context["native"] {
    const native = this.#context.native;
    if (this.#context.tables[this.#kind].lists(this)) return native;
    const cause = "it was removed, or added after a snapshot that was then restored";
    throw new Error(`${this.#kind} ${this.index} is gone: ${cause}; use one that exists`);
  }

  /** The id of an argument, which must be of this kind and of this world. @internal */
  static idOf(context: Context, kind: Kind, name: string, value: unknown): bigint {
    if (!(value instanceof Handle) || value.#kind !== kind) throw refusal(name, value, `give a ${kind}`);
    if (value.native !== context.native) throw refusal(name, `a ${kind} of another world`, "give one of this world");
    return value.id;
  }
}
