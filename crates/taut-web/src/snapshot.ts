import type { Context } from "./context.js";
import { requireBytes } from "./errors.js";
import { requireLoaded } from "./init.js";
import * as native from "./native/taut.js";
import type { SavedTable, Table } from "./table.js";

/** A world at one moment. From it, the same calls give the same bits as they did the first time. */
export class Snapshot {
  #native: native.Snapshot | undefined;
  /** The objects that its own world had. */
  readonly #tables: Map<Table, SavedTable>;

  private constructor(snapshot: native.Snapshot, tables: Table[]) {
    this.#native = snapshot;
    this.#tables = new Map(tables.map((table) => [table, table.save()]));
  }

  /** Reads what `toBytes` made, here or in Rust, in this release or an earlier one. Damaged bytes are refused. */
  static fromBytes(bytes: Uint8Array): Snapshot {
    requireLoaded();
    return new Snapshot(native.Snapshot.from_bytes(requireBytes(bytes)), []);
  }

  /** For a file or the network. */
  toBytes(): Uint8Array {
    return this.#held().to_bytes();
  }

  /** Lets go of its memory now, and not when it is collected. Do so if you take one at every step. */
  free(): void {
    this.#native?.free();
    this.#native = undefined;
    this.#tables.clear();
  }

  /** @internal */
  static of(context: Context): Snapshot {
    return new Snapshot(native.Snapshot.of(context.native), Object.values(context.tables));
  }

  /** @internal */
  restoreInto(context: Context): void {
    this.#held().restore(context.native);
    if (!this.#tables.has(context.tables.body)) return context.adopt();
    for (const [table, saved] of this.#tables) table.restore(saved);
  }

  #held(): native.Snapshot {
    if (this.#native === undefined) throw new Error("the snapshot was freed; take a new one");
    return this.#native;
  }
}
