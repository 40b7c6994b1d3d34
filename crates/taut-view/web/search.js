// Finds bodies by name, and says how many there are.

import { find, make } from "taut/dom.js";

/** @import { StageSet } from "taut/unpack.js" */

/** The most matches that are listed at once. */
const LISTED = 8;

export class Search {
  #field = find("search", HTMLInputElement);
  /** @type {StageSet[]} */
  #sets = [];
  /** @type {string[]} */
  #matches = [];
  /** @type {string | null} */
  #selected = null;
  #select;

  /** @param {(name: string | null) => void} select */
  constructor(select) {
    this.#select = select;
    this.#field.oninput = () => {
      this.#match();
      select(this.#matches[0] ?? null);
    };
    this.#field.onkeydown = (event) => {
      if (event.key === "Enter") this.#selectNext(event.shiftKey ? -1 : 1);
      if (event.key === "Escape") this.#field.blur();
    };
  }

  /** Keeps up with the scene and the selection. @type {(sets: StageSet[], selected: string | null) => void} */
  show(sets, selected) {
    const sameBodies = sets.every((set, index) => set === this.#sets[index]);
    if (sameBodies && selected === this.#selected) return;
    this.#sets = sets;
    this.#selected = selected;
    if (sameBodies) this.#list();
    else this.#match();
  }

  /** A whole name comes before those that only contain it. */
  #match() {
    const text = this.#field.value.trim();
    const names = new Set(this.#sets.flatMap((set) => set.bodies.map(({ name }) => name)));
    const others = [...names].filter((name) => name !== text && name.toLowerCase().includes(text.toLowerCase()));
    this.#matches = text === "" ? [] : names.has(text) ? [text, ...others] : others;
    this.#list();
  }

  /** @param {1 | -1} direction */
  #selectNext(direction) {
    const place = this.#matches.findIndex((name) => name === this.#selected);
    const next = this.#matches.at(place < 0 ? 0 : (place + direction) % this.#matches.length);
    if (next !== undefined) this.#select(next);
  }

  #list() {
    const count = this.#matches.length;
    const place = this.#matches.findIndex((name) => name === this.#selected);
    const missed = count === 0 && this.#field.value.trim() !== "";
    const several = `${place < 0 ? "" : `${place + 1} of `}${count} matches. Enter selects the next.`;
    find("found", HTMLElement).textContent = missed ? "No body matches." : count > 1 ? several : "";
    this.#field.ariaInvalid = String(missed);

    const first = LISTED * Math.floor(Math.max(place, 0) / LISTED);
    const buttons = (count > 1 ? this.#matches.slice(first, first + LISTED) : []).map((name) => {
      const button = make("button", "", name);
      button.ariaPressed = String(name === this.#selected);
      button.onclick = () => this.#select(name);
      return button;
    });
    find("matches", HTMLElement).replaceChildren(...buttons);
  }
}
