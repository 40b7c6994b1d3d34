// A page with runs in it is a replay; one without is the sandbox.

import { complain, embedded, find } from "taut/dom.js";
import { live } from "taut/live.js";
import { replay } from "taut/replay.js";

const runs = embedded("runs");
document.body.classList.add(runs ? "replay" : "live", "loading");
find("title", HTMLElement).textContent = document.title;
// A button that was clicked gives the keyboard back, so that Space goes on meaning play.
addEventListener("click", ({ target, detail }) => {
  const control = target instanceof Element && target.closest("button, summary, #overlays label");
  if (control && detail > 0)
    setTimeout(() => document.activeElement instanceof HTMLElement && document.activeElement.blur());
});

try {
  await (runs ? replay(runs) : live());
} catch (error) {
  document.body.classList.remove("loading");
  complain(error instanceof Error ? error.message : String(error));
  throw error;
}
