// Small helpers for the document. Text only ever goes in as text.

/**
 * The page's element with this id.
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return element;
}

/**
 * A new element.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/** The JSON in a script element. @type {(id: string) => any} */
export const embedded = (id) => JSON.parse(find(id, HTMLScriptElement).text);

/** Shows a message over the scene, or hides it for none. @param {string | null} message */
export function complain(message) {
  const banner = find("problem", HTMLElement);
  banner.hidden = !message;
  if (banner.textContent !== (message ?? "")) banner.textContent = message;
}

const PREFIXES = ["n", "µ", "m", "", "k", "M", "G"];

/** A quantity to four digits, with an SI prefix. @type {(value: number | null, unit: string) => string} */
export function quantity(value, unit) {
  if (value === null || !Number.isFinite(value)) return "unknown";
  const group = value === 0 ? 0 : Math.floor(Math.log10(Math.abs(value)) / 3);
  const prefix = PREFIXES[group + 3];
  if (prefix === undefined) return `${value.toExponential(2)} ${unit}`;
  return `${Number((value / 1000 ** group).toPrecision(4))} ${prefix}${unit}`;
}
