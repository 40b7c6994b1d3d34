interface Properties<T> {
  readonly?: (keyof T & string)[];
  writable?: (keyof T & string)[];
  get(owner: T, key: string): unknown;
  set?(owner: T, key: string, value: unknown): void;
}

/** Gives a class accessors for the fields that it declares, each of which asks the Rust half by name. */
export function defineProperties<T>(type: { prototype: T }, { readonly, writable, get, set }: Properties<T>): void {
  for (const key of [...(readonly ?? []), ...(writable ?? [])]) {
    Object.defineProperty(type.prototype, key, {
      get(this: T) {
        return get(this, key);
      },
      set(this: T, value: unknown) {
        if (!writable?.includes(key)) throw new TypeError(`${key} can only be read`);
        set?.(this, key, value);
      },
    });
  }
}
