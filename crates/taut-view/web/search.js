// Finds bodies by name, and says how many there are.

import { find, make } from "taut/dom.js";

/** @import { StageSet } from "taut/unpack.js" */
/** @import { Viewer } from "taut/viewer.js" */

/** The most matches that are listed at once. */
const LISTED = 8;

export class Search {
  #field = find("search", HTMLInputElement);
  #viewer;
  /** The scenes that the matches come from. @type {StageSet[]} */
  #sets = [];
  /** @type {string[]} */
  #matches = [];
  /** The selection that the list shows. @type {string | null} */
  #selected = null;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    this.#field.oninput = () => {
      this.#match();
      viewer.select(this.#matches[0] ?? null);
    };
    this.#field.onkeydown = (event) => {
      if (event.key === "Enter") this.#selectNext(event.shiftKey ? -1 : 1);
      if (event.key === "Escape") this.#field.blur();
    };
  }

  /** Keeps up with the scene and the selection. */
  show() {
    const { runs, selected } = this.#viewer;
    if (runs.some(({ set }, index) => set !== this.#sets[index])) this.#match();
    else if (selected !== this.#selected) this.#list();
  }

  /** A whole name comes before those that only contain it. */
  #match() {
    const text = this.#field.value.trim();
    this.#sets = this.#viewer.runs.map(({ set }) => set);
    const names = new Set(this.#sets.flatMap((set) => set.bodies.map(({ name }) => name)));
    const others = [...names].filter((name) => name !== text && name.toLowerCase().includes(text.toLowerCase()));
    this.#matches = text === "" ? [] : names.has(text) ? [text, ...others] : others;
    this.#list();
  }

  /** @param {1 | -1} direction */
  #selectNext(direction) {
    const place = this.#matches.findIndex((name) => name === this.#viewer.selected);
    const next = this.#matches.at(place < 0 ? 0 : (place + direction) % this.#matches.length);
    if (next !== undefined) this.#viewer.select(next);
  }

  #list() {
    this.#selected = this.#viewer.selected;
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
      button.onclick = () => this.#viewer.select(name);
      return button;
    });
    find("matches", HTMLElement).replaceChildren(...buttons);
  }
}
