import type { Handle } from "./handle.js";

/** A table is not pruned while it is smaller than this. */
const LEAST_PRUNED = 256;

/** A table at one moment: the first `size` entries of a map that only grows. */
export interface SavedTable {
  readonly handles: Map<bigint, Handle>;
  readonly size: number;
}

/**
 * The objects that stand for one kind of id.
 *
 * Removed ones stay for a while, since the next step's events name them. Entries are never deleted from a map, which is
 * replaced instead, so a snapshot can share it and costs nothing here.
 */
export class Table {
  readonly #make: (id: bigint) => Handle;
  #handles = new Map<bigint, Handle>();
  #prunedAt = LEAST_PRUNED;

  constructor(make: (id: bigint) => Handle) {
    this.#make = make;
  }

  get(id: bigint): Handle {
    let handle = this.#handles.get(id);
    if (handle === undefined) this.#handles.set(id, (handle = this.#make(id)));
    return handle;
  }

  lists(handle: Handle): boolean {
    return this.#handles.get(handle.id) === handle;
  }

  /** Whether it has doubled since it was last pruned. */
  get isDue(): boolean {
    return this.#handles.size >= this.#prunedAt;
  }

  /** Forgets whatever is not in the world. */
  prune(): void {
    this.#handles = new Map([...this.#handles].filter(([, handle]) => handle.exists));
    this.#prunedAt = Math.max(LEAST_PRUNED, 2 * this.#handles.size);
  }

  save(): SavedTable {
    return { handles: this.#handles, size: this.#handles.size };
  }

  restore({ handles, size }: SavedTable): void {
    this.#handles = handles.size === size ? handles : new Map([...handles].slice(0, size));
  }
}
