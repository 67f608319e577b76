/** For an adjudicator: the reviews side by side, where they differ. */

import { counted, el } from "../dom.js";
import { build, cellsOf, dataOf, labelOf, leavesOf, shown } from "./model.js";

const MOST_ROWS = 6;

/** `takeRows(table, rows)` puts one reviewer's rows in the place of a table's. */
export function compared(root, reviews, takeRows) {
  const given = reviews.map(({ data }) => leavesOf(build(root.node, data)));
  const lines = leavesOf(root).flatMap((own, n) => {
    const versions = given.map((leaves) => leaves[n]);
    if (new Set(versions.map((part) => shown(dataOf(part)))).size === 1) return [];
    const cells = own.rows
      ? rowsCompared(own, versions, takeRows)
      : versions.map(({ value }) => el("td", {}, shown(value) || "–"));
    return [el("tr", {}, el("th", {}, labelOf(own.node)), cells)];
  });
  const heading = el(
    "tr",
    {},
    el("th"),
    reviews.map(({ reviewer }) => el("th", {}, reviewer)),
  );
  return [
    el("h2", {}, "The reviews differ"),
    el("table.compared", {}, el("thead", {}, heading), el("tbody", {}, lines)),
  ];
}

/** Each reviewer's rows that not everyone has. */
function rowsCompared(table, versions, takeRows) {
  const texts = versions.map(({ rows }) =>
    rows.map((row) =>
      cellsOf(row)
        .map(({ value }) => shown(value) || "–")
        .join(" · "),
    ),
  );
  const sets = texts.map((each) => new Set(each));
  return texts.map((each, n) => {
    const own = each.flatMap((text, row) =>
      sets.every((set) => set.has(text)) ? [] : [`${row + 1}: ${text}`],
    );
    return el(
      "td",
      {},
      own.slice(0, MOST_ROWS).map((text) => el("p", {}, text)),
      own.length > MOST_ROWS && el("p.faint", {}, `and ${own.length - MOST_ROWS} more`),
      el(
        "button",
        { onclick: () => takeRows(table, dataOf(versions[n])) },
        `Take ${counted(each.length, "row")}`,
      ),
    );
  });
}
