// The sandbox's fields: the engine's settings, and which of them override the scene's.

import { find } from "taut/dom.js";

/** @typedef {{ substeps: number | null, iterations: number | null, solver: string | null }} Settings */

/** @type {[keyof Settings, HTMLInputElement | HTMLSelectElement][]} */
const FIELDS = [
  ["substeps", find("substeps", HTMLInputElement)],
  ["iterations", find("iterations", HTMLInputElement)],
  ["solver", find("method", HTMLSelectElement)],
];

/** @param {(change: Partial<Settings>) => void} action */
export function onSettings(action) {
  for (const [name, field] of FIELDS) {
    const value = () => (field instanceof HTMLInputElement ? field.valueAsNumber : field.value);
    field.onchange = () => field.reportValidity() && action({ [name]: value() });
  }
}

/** Shows the settings in force, and marks those that differ from the scene's own. @type {(settings: Settings, own: Settings) => void} */
export function showSettings(settings, own) {
  const overridden = [];
  for (const [name, field] of FIELDS) {
    const differs = settings[name] !== own[name];
    showValue(field, settings[name]);
    field.classList.toggle("overriding", differs);
    if (differs) overridden.push(`${name} (${own[name] ?? "not set"})`);
  }
  const sign = `Overriding the scene's ${new Intl.ListFormat("en-GB").format(overridden)}.`;
  const text = find("overridden", HTMLElement);
  if (text.textContent !== sign) text.textContent = sign;
  find("overrides", HTMLElement).hidden = overridden.length === 0;
}

/** Leaves alone the control that the user is in, until its value changes. @type {(control: HTMLInputElement | HTMLSelectElement, value: string | number | null) => void} */
export function showValue(control, value) {
  const text = String(value ?? "");
  if (document.activeElement !== control || control.dataset.shown !== text) control.value = text;
  control.dataset.shown = text;
}
