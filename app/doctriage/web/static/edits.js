/** Unsent edits, kept in this browser so that they outlive a reload or a claim. */

import { parse } from "./api.js";

const PREFIX = "edits:";
const KEPT_MILLISECONDS = 7 * 24 * 3600 * 1000;

const keysUnder = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));

export class Edits {
  #prefix;

  constructor(reviewer, task) {
    this.#prefix = `${PREFIX}${JSON.stringify([reviewer, task])}`;
    forgetEdits(KEPT_MILLISECONDS);
  }

  ids() {
    return keysUnder(this.#prefix).map((key) => key.slice(this.#prefix.length));
  }

  load(id) {
    return parse(localStorage.getItem(this.#prefix + id) ?? "null")?.data;
  }

  /** False if the browser has no room for them. */
  save(id, data) {
    try {
      localStorage.setItem(this.#prefix + id, JSON.stringify({ at: Date.now(), data }));
      return true;
    } catch {
      return false;
    }
  }

  drop(id) {
    localStorage.removeItem(this.#prefix + id);
  }
}

/** Everyone's, from this age up. */
export function forgetEdits(milliseconds = 0) {
  for (const key of keysUnder(PREFIX)) {
    if (Date.now() - parse(localStorage.getItem(key)).at >= milliseconds)
      localStorage.removeItem(key);
  }
}
