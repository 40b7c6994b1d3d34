/** An error in the engine's words: the place, the value and the cure. */
export function refusal(name: string, value: unknown, cure: string): Error {
  const text = typeof value === "object" && value !== null ? `of type ${value.constructor?.name}` : String(value);
  return new Error(`${name} is ${text}; ${cure}`);
}

export function requireBytes(bytes: Uint8Array): Uint8Array {
  if (!(bytes instanceof Uint8Array)) throw refusal("bytes", bytes, "give the Uint8Array that toBytes() made");
  return bytes;
}

export function requirePoseArray(into: Float32Array | undefined): Float32Array | undefined {
  if (into !== undefined && !(into instanceof Float32Array)) throw refusal("into", into, "give a Float32Array");
  return into;
}
