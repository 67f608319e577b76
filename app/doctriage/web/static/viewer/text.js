import { bisect, clamp } from "../numbers.js";

const WORDS = /[^\s|]+/gu;
// In prose, punctuation is apart from words, and each Han or kana character and emoji stands alone.
const PROSE_WORDS =
  /\p{RGI_Emoji}|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[[\p{L}\p{N}\p{M}]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]]+|\S/gv;

/**
 * A document's text. The server counts code points and JavaScript counts UTF-16 units, of which an
 * emoji has two. A range is [start, end] in units.
 */
export class Text {
  #pairs;
  #pattern;
  #words;

  constructor(string, isProse) {
    this.string = string;
    this.#pattern = isProse ? PROSE_WORDS : WORDS;
    this.#pairs = Array.from(string.matchAll(/[\u{10000}-\u{10ffff}]/gu), ({ index }) => index);
  }

  toUnit(point) {
    return point + bisect(this.#pairs, (unit, before) => unit - before >= point);
  }

  toPoint(unit) {
    return unit - bisect(this.#pairs, (pair) => pair >= unit);
  }

  range(start, end) {
    return [this.toUnit(start), this.toUnit(end)];
  }

  of([start, end]) {
    return this.string.slice(start, end);
  }

  get words() {
    return (this.#words ??= Array.from(this.string.matchAll(this.#pattern), (m) => [
      m.index,
      m.index + m[0].length,
    ]));
  }

  /** The number of the word at this offset, or of the next one. */
  wordAt(offset) {
    return clamp(
      bisect(this.words, ([, end]) => end > offset),
      0,
      this.words.length - 1,
    );
  }

  /** The whole words that a range touches, or null. */
  widened([start, end]) {
    const first = this.words[bisect(this.words, (word) => word[1] > start)];
    const last = this.words[bisect(this.words, (word) => word[0] >= end) - 1];
    return first && last && first[0] <= last[0] ? [first[0], last[1]] : null;
  }

  /** The offset in the same column of the nearest line, above or below, that is not blank. */
  across(offset, step) {
    const lineStart = (at) => (at > 0 ? this.string.lastIndexOf("\n", at - 1) + 1 : 0);
    const start = lineStart(offset);
    const end = this.string.indexOf("\n", offset);
    if (step > 0 && end < 0) return offset;
    const word = this.words[step > 0 ? this.wordAt(end) : this.wordAt(start) - 1];
    if (!word) return offset;
    const other = lineStart(word[0]);
    const otherEnd = (this.string.indexOf("\n", word[0]) + 1 || this.string.length + 1) - 1;
    return Math.min(
      other + offset - start,
      other + this.of([other, otherEnd]).trimEnd().length - 1,
    );
  }
}
