import { bisect } from "../numbers.js";
import { typeset } from "./typeset.js";

// Later layers are drawn over earlier ones, and all over the colours of classes.
const LAYERS = ["placed", "around", "target", "fragment", "current", "hovered", "picked"];

const isLevel = (a, b) => Math.abs(a.top - b.top) < b.height / 2;

/** A stretch of the text, shown as text. Marks are CSS highlights, so they may overlap. */
export class Lines {
  #text;
  #chunks;
  #starts;
  #drawn = new Map();

  constructor(text, range, isProse) {
    this.#text = text;
    this.range = range;
    const { element, chunks } = typeset(text.of(range), range[0], isProse);
    [this.element, this.#chunks] = [element, chunks];
    this.#starts = new Map(chunks.map(({ node, start }) => [node, start]));
  }

  /** Calls `pick(ranges, event)` for a click on a word or a selection, and `hover(range)`. */
  listen({ pick, hover }) {
    this.element.onpointermove = (event) => hover(event.buttons ? null : this.#wordUnder(event));
    this.element.onpointerleave = () => hover(null);
    this.element.onmousedown = (down) => {
      if (down.button) return;
      getSelection().removeAllRanges();
      const up = (event) => {
        const range = this.#selected(event) ?? (event.detail ? this.#wordUnder(event) : null);
        getSelection().removeAllRanges();
        if (range) pick([range], event);
      };
      addEventListener("mouseup", up, { once: true });
    };
  }

  mark(layer, ranges) {
    if (!CSS.highlights.has(layer)) {
      CSS.highlights.set(
        layer,
        Object.assign(new Highlight(), { priority: LAYERS.indexOf(layer) }),
      );
    }
    const highlight = CSS.highlights.get(layer);
    for (const old of this.#drawn.get(layer) ?? []) highlight.delete(old);
    const drawn = this.#chunks.length
      ? ranges.map((range) => new StaticRange(this.#ends(range)))
      : [];
    for (const range of drawn) highlight.add(range);
    this.#drawn.set(layer, drawn);
  }

  close() {
    for (const layer of this.#drawn.keys()) this.mark(layer, []);
  }

  async load() {}

  /** Where a range is on the screen. */
  rectangleOf(range) {
    const { startContainer, startOffset, endContainer, endOffset } = this.#ends(range);
    const live = new Range();
    live.setStart(startContainer, startOffset);
    live.setEnd(endContainer, endOffset);
    return live.getBoundingClientRect();
  }

  /** The nearest word to the numbered one on the line above or below, as the lines are wrapped. */
  across(number, step) {
    const { words } = this.#text;
    const from = this.rectangleOf(words[number]);
    let [best, line] = [{ number, distance: Infinity }, null];
    for (let n = number + step; words[n]; n += step) {
      const place = this.rectangleOf(words[n]);
      if (isLevel(place, from)) continue;
      if (line && !isLevel(place, line)) break;
      line ??= place;
      const distance = Math.abs(place.left - from.left);
      if (distance < best.distance) best = { number: n, distance };
    }
    return best.number;
  }

  #ends(range) {
    const [[startContainer, startOffset], [endContainer, endOffset]] = range.map((offset) => {
      const { start, node } =
        this.#chunks[Math.max(bisect(this.#chunks, (chunk) => chunk.start > offset) - 1, 0)];
      return [node, Math.max(Math.min(offset - start, node.length), 0)];
    });
    return { startContainer, startOffset, endContainer, endOffset };
  }

  /** The offset of a point of the page, which may be outside this text. */
  #offsetOf(node, offset) {
    if (this.#starts.has(node)) return this.#starts.get(node) + offset;
    const point = new Range();
    point.setStart(node, offset);
    const next = bisect(this.#chunks, (chunk) => point.comparePoint(chunk.node, 0) >= 0);
    return this.#chunks[next]?.start ?? this.range[1];
  }

  /** Whole words, or with Alt the very characters. */
  #selected(event) {
    if (getSelection().isCollapsed) return null;
    const { startContainer, startOffset, endContainer, endOffset } = getSelection().getRangeAt(0);
    const range = [
      this.#offsetOf(startContainer, startOffset),
      this.#offsetOf(endContainer, endOffset),
    ];
    if (range[0] >= range[1]) return null;
    return event.altKey ? range : this.#text.widened(range);
  }

  #wordUnder({ clientX: x, clientY: y }) {
    const caret = document.caretPositionFromPoint(x, y);
    if (!caret || !this.element.contains(caret.offsetNode)) return null;
    const at = this.#text.wordAt(this.#offsetOf(caret.offsetNode, caret.offset));
    return this.#text.words.slice(Math.max(at - 1, 0), at + 1).find((word) => {
      const { left, right, top, bottom } = this.rectangleOf(word);
      return left <= x && x <= right && top <= y && y <= bottom;
    });
  }
}
