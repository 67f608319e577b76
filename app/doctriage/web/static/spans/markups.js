import { el } from "../dom.js";
import { Lines } from "../viewer/lines.js";
import { paint } from "./classes.js";
import { card, spansOf } from "./span.js";

/** For an adjudicator: each reviewer's markup of the text, side by side. */
export class Markups {
  #columns;

  /** `take(span)` adds one of their spans to the answer. */
  constructor(reviews, look, take) {
    const { text, classes } = look;
    this.#columns = reviews.map(({ reviewer, data }) => {
      const [lines, spans] = [new Lines(text, [0, text.string.length], true), spansOf(data, text)];
      paint(lines, spans, classes);
      lines.mark("target", spans.map(({ target }) => target).filter(Boolean));
      const cards = spans.map((span) => card(span, look, el("button", { onclick: () => take(span) }, "Take")));
      return { lines, element: el("section", {}, el("h2", {}, reviewer), lines.element, cards) };
    });
    this.element = el("div.markups", {}, this.#columns.map(({ element }) => element));
  }

  close() {
    for (const { lines } of this.#columns) lines.close();
    this.element.remove();
  }
}
