/** Unsent edits, kept in this browser so that they outlive a reload or a claim. */

import { parse } from "./api.js";

const PREFIX = "edits:";
const KEPT_MILLISECONDS = 7 * 24 * 3600 * 1000;

const keysUnder = (prefix) => Object.keys(localStorage).filter((key) => key.startsWith(prefix));

const stored = (key) => parse(localStorage.getItem(key) ?? "null");

export class Edits {
  #prefix;

  constructor(reviewer, task) {
    this.#prefix = `${PREFIX}${JSON.stringify([reviewer, task])}`;
    forgetEdits(KEPT_MILLISECONDS);
  }

  /** The documents whose edits were broken off, and not set aside by a skip. */
  ids() {
    return keysUnder(this.#prefix)
      .filter((key) => !stored(key).isAside)
      .map((key) => key.slice(this.#prefix.length));
  }

  load(id) {
    return stored(this.#prefix + id)?.data;
  }

  /** False if the browser has no room for them. */
  save(id, data, isAside = false) {
    try {
      localStorage.setItem(this.#prefix + id, JSON.stringify({ at: Date.now(), data, isAside }));
      return true;
    } catch {
      return false;
    }
  }

  setAside(id) {
    const data = this.load(id);
    if (data) this.save(id, data, true);
  }

  drop(id) {
    localStorage.removeItem(this.#prefix + id);
  }
}

/** Everyone's, from this age up. */
export function forgetEdits(milliseconds = 0) {
  for (const key of keysUnder(PREFIX)) {
    if (Date.now() - stored(key).at >= milliseconds) localStorage.removeItem(key);
  }
}
