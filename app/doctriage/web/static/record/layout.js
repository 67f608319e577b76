/** The form's layout: what is doubted first, then the other fields, then the tables. */

import { el, sentence } from "../dom.js";
import { Grid } from "./grid.js";
import { inputFor } from "./inputs.js";
import { cellsOf, isCell, labelOf, leavesOf, shown } from "./model.js";

const MOST_JUMPS = 5;
const LONGEST_PAIRED = 16;

/** The elements, and the parts outside tables and the tables in the order in which they stand. */
export function layOut(root, host) {
  const leaves = leavesOf(root);
  const [fields, tables] = [leaves.filter(isCell), leaves.filter((part) => part.rows)];
  const doubted = fields
    .filter((cell) => cell.isDoubtful)
    .sort((a, b) => (a.chance ?? 0) - (b.chance ?? 0));
  const others = fields.filter((cell) => !cell.isDoubtful);
  const jumps = tables
    .flatMap(cellsOf)
    .filter((cell) => cell.notes.length)
    .slice(0, MOST_JUMPS);
  const hasDoubts = doubted.length + jumps.length > 0;
  const field = (cell) => fieldFor(cell, host.isEditable);
  const elements = [
    hasDoubts && el("h2", {}, "To check"),
    ...doubted.map(field),
    ...jumps.map((cell) =>
      el(
        "button.jump",
        { tabIndex: -1, onclick: () => host.go(cell) },
        `↓ ${sentence(cell.notes[0])}`,
      ),
    ),
    others.length > 0 && el("h2", {}, hasDoubts ? "Other fields" : "Fields"),
    // Above a table, short fields stand in pairs, so that its first rows are in view.
    el(tables.length ? "div.paired" : "div", {}, others.map(field)),
    ...tables.map((table) => new Grid(table, host).element),
  ];
  return { elements, order: [...doubted, ...others, ...tables] };
}

function fieldFor(cell, isEditable) {
  const text = labelOf(cell.node);
  const input = inputFor(cell, text, isEditable);
  cell.remarks = el("div.remarks");
  cell.field = el(
    shown(cell.value).length > LONGEST_PAIRED ? "div.field.long" : "div.field",
    {},
    el("label", { title: cell.node.description, onclick: () => input.focus() }, text),
    input,
    cell.remarks,
  );
  return cell.field;
}
