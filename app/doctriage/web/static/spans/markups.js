import { el } from "../dom.js";
import { Lines } from "../viewer/lines.js";
import { paint } from "./classes.js";
import { card, isSame, spansOf } from "./span.js";

/** For an adjudicator: each reviewer's markup of the text, side by side, with the spans that differ. */
export class Markups {
  #columns;

  /** `take(span)` adds one of their spans to the answer. */
  constructor(reviews, look, take) {
    const { text, classes } = look;
    const all = reviews.map(({ data }) => spansOf(data, text));
    const isDisputed = (span) => all.some((spans) => !spans.some((other) => isSame(span, other)));
    this.#columns = reviews.map(({ reviewer }, n) => {
      const [lines, spans] = [new Lines(text, [0, text.string.length], true), all[n]];
      paint(lines, spans, classes);
      lines.mark("target", spans.map(({ target }) => target).filter(Boolean));
      const cards = spans
        .filter(isDisputed)
        .map((span) => card(span, look, el("button", { onclick: () => take(span) }, "Take")));
      return { lines, element: el("section", {}, el("h2", {}, reviewer), lines.element, cards) };
    });
    this.element = el(
      "div.markups",
      {},
      this.#columns.map(({ element }) => element),
    );
  }

  reveal(range) {
    for (const { lines } of this.#columns) {
      const frame = lines.element.getBoundingClientRect();
      lines.element.scrollBy({ top: lines.rectangleOf(range).top - frame.top - frame.height / 3 });
    }
  }

  close() {
    for (const { lines } of this.#columns) lines.close();
    this.element.remove();
  }
}
