const starter = (file, argument) => async (scene) => (await import(file)).start(scene, argument);

/** Each starts a scene, and gives `step()` and `pose(index)`. Those that are not taut are its rivals. */
export const ENGINES = {
  taut: starter("./taut.js"),
  "taut-iterative": starter("./taut.js", { solver: "iterative" }),
  "rapier-0.20": starter("./rapier.js", "rapier-0.20"),
  "rapier-0.21": starter("./rapier.js", "rapier-0.21"),
  jolt: starter("./jolt.js", "jolt-physics"),
  // Only its build for threads has SIMD. It is given no workers.
  "jolt-simd": starter("./jolt.js", "jolt-physics/wasm-compat-multithread"),
};
