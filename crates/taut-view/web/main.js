// A page with runs in it is a replay; one without is the sandbox.

import { complain, embedded, find } from "taut/dom.js";
import { live } from "taut/live.js";
import { replay } from "taut/replay.js";

const runs = embedded("runs");
document.body.classList.add(runs ? "replay" : "live", "loading");
find("title", HTMLElement).textContent = document.title;

try {
  await (runs ? replay(runs) : live());
} catch (error) {
  document.body.classList.remove("loading");
  complain(error instanceof Error ? error.message : String(error));
  throw error;
}
