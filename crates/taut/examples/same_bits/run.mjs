// Runs this example's WebAssembly build on standard input and output: node run.mjs FILE.wasm
import { readFile } from "node:fs/promises";
import { buffer } from "node:stream/consumers";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
const { memory, resize_buffer, buffer_length, answer_buffer } = instance.exports;

// The memory may move as it grows, so it is looked up after the call.
function view(length) {
  const address = resize_buffer(length);
  return new Uint8Array(memory.buffer, address, length);
}

const input = await buffer(process.stdin);
view(input.length).set(input);
let succeeded = false;
try {
  succeeded = answer_buffer();
} finally {
  // A panic traps, and leaves its message in the buffer.
  (succeeded ? process.stdout : process.stderr).write(view(buffer_length()));
  process.exitCode = succeeded ? 0 : 1;
}
