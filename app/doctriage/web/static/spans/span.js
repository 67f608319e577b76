/** A span here is {range, label, target}, with ranges in the viewer's units. */

import { el, sentence } from "../dom.js";

const LONGEST_QUOTE = 160;

export const inOrder = (spans) =>
  spans.toSorted((a, b) => a.range[0] - b.range[0] || a.range[1] - b.range[1]);

export const isSame = (a, b) =>
  `${a.range} ${a.target} ${a.label}` === `${b.range} ${b.target} ${b.label}`;

export function spansOf(data, text) {
  const range = (fragment) => (fragment ? text.range(fragment.start, fragment.end) : null);
  return (data.spans ?? []).map((span) => ({
    range: range(span),
    label: span.label,
    target: range(span.target),
  }));
}

export function dataOf(spans, text) {
  const fragment = ([start, end]) => ({ start: text.toPoint(start), end: text.toPoint(end) });
  return {
    spans: spans.map(({ range, label, target }) => ({
      ...fragment(range),
      label,
      ...(target && { target: fragment(target) }),
    })),
  };
}

/** A span in a list, with one button. */
export function card(span, { text, classes }, button) {
  const quote = (range) => {
    const letters = [...text.of(range)];
    return `“${letters.slice(0, LONGEST_QUOTE).join("")}${letters.length > LONGEST_QUOTE ? "…" : ""}”`;
  };
  return el(
    `div.span.${classes.get(span.label).hue}`,
    {},
    el(
      "div",
      {},
      el("b", {}, span.label),
      quote(span.range),
      span.target && el("div.faint", {}, `aimed at ${quote(span.target)}`),
      span.notes?.length > 0 &&
        el(
          "div.remarks",
          {},
          span.notes.map((note) => el("p", {}, sentence(note))),
        ),
    ),
    button,
  );
}
