import instantiate from "./native/taut.js";

/** The little of Node that is needed, so that neither a bundler nor a user's compiler has to know the rest. */
interface NodeGlobals {
  process?: { getBuiltinModule?(name: "node:fs/promises"): { readFile(url: URL): Promise<Uint8Array> } };
}

let loading: Promise<void> | undefined;
let loaded = false;

/**
 * Loads the engine. Await it once before anything else; later calls do no more.
 *
 * @param wasm The address, bytes or module of `taut-web/taut.wasm`, if your tools move that file from beside the code.
 */
export function init(wasm?: string | URL | Uint8Array | ArrayBuffer | object): Promise<void> {
  loading ??= load(wasm ?? new URL("./native/taut_bg.wasm", import.meta.url));
  return loading;
}

async function load(wasm: string | object): Promise<void> {
  // Node's `fetch` does not read files.
  const files = (globalThis as NodeGlobals).process?.getBuiltinModule?.("node:fs/promises");
  const source = files && wasm instanceof URL && wasm.protocol === "file:" ? files.readFile(wasm) : wasm;
  try {
    await instantiate({ module_or_path: await source });
    loaded = true;
  } catch (cause) {
    loading = undefined;
    const place = typeof wasm === "string" || wasm instanceof URL ? ` from ${wasm}` : "";
    throw new Error(`taut did not load${place}: ${cause}; give init() the address of taut-web/taut.wasm`, { cause });
  }
}

export function requireLoaded(): void {
  if (!loaded) throw new Error("taut is not loaded yet; call `await init()` first");
}
