import { clamp } from "../numbers.js";

/** A selection of whole words, made by keyboard. */
export class Cursor {
  #text;
  #across;
  #anchor = 0;
  #head = 0;
  /** Whether the words between the anchor and the head count as selected. */
  #isOn = false;

  /** `across(number, step)` is the number of the word above or below the numbered one. */
  constructor(text, across) {
    [this.#text, this.#across] = [text, across];
  }

  get range() {
    const { words } = this.#text;
    if (!this.#isOn || !words.length) return null;
    return [
      words[Math.min(this.#anchor, this.#head)][0],
      words[Math.max(this.#anchor, this.#head)][1],
    ];
  }

  /** Selects nothing, and goes on from `offset` if it is given. */
  rest(offset) {
    this.#isOn = false;
    if (offset !== undefined) this.#anchor = this.#head = this.#text.wordAt(offset);
  }

  /** Returns whether the key was an arrow. The first one only shows where the cursor is. */
  move(key, extend) {
    const text = this.#text;
    const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[key];
    if (!step || !text.words.length) return Boolean(step);
    if (this.#isOn || extend) {
      const isVertical = key === "ArrowUp" || key === "ArrowDown";
      const to = isVertical ? this.#across(this.#head, step) : this.#head + step;
      this.#head = clamp(to, 0, text.words.length - 1);
    }
    if (!extend) this.#anchor = this.#head;
    this.#isOn = true;
    return true;
  }

  /** Selects the words of the match at the cursor, or of the one `step` before or after it. */
  find(query, step = 0) {
    const text = this.#text;
    const pattern = query
      .trim()
      .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
      .replace(/\s+/g, "\\s+");
    const matches = pattern ? Array.from(text.string.matchAll(new RegExp(pattern, "giu"))) : [];
    const here = Math.min(this.#anchor, this.#head);
    const isLater = ({ index }) => text.wordAt(index) >= here + Math.max(step, 0);
    const match =
      step < 0
        ? (matches.findLast((m) => !isLater(m)) ?? matches.at(-1))
        : (matches.find(isLater) ?? matches[0]);
    this.#isOn = Boolean(match);
    if (match)
      [this.#anchor, this.#head] = [
        text.wordAt(match.index),
        text.wordAt(match.index + match[0].length - 1),
      ];
  }
}
