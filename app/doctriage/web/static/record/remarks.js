/** What is said about each cell: why it is doubted, and what else it might be. */

import { el, keepFocus, sentence } from "../dom.js";
import { chord, kbd } from "../keys.js";
import { build, dataOf, haveSameRows, indexOf, isCell, keyOf, shown, valueAt } from "./model.js";

const DOUBTFUL = 0.7;
const MOST_RIVALS = 9;

/** Puts a claim's findings and doubts on their cells. Returns the findings that are of no cell. */
export function annotate(root, claim) {
  const index = indexOf(root);
  const drafted = indexOf(build(root.node, claim.data));
  // Restored edits may have moved rows, and then the draft's row numbers say nothing.
  const own = dataOf(root);
  const fits = (data, path) => haveSameRows(data, own, path);
  const cellAt = (path = []) => {
    const part = index.get(keyOf(path));
    return part && isCell(part) && fits(claim.data, path) ? part : null;
  };
  for (const { path, p_right, rivals } of claim.doubts) {
    const doubt = {
      chance: p_right,
      isDoubtful: p_right < DOUBTFUL,
      rivals: rivals.map((value) => ({ value })),
    };
    Object.assign(cellAt(path) ?? {}, doubt);
  }
  for (const key of index.keys()) {
    const path = JSON.parse(key);
    const cell = cellAt(path);
    if (!cell) continue;
    cell.draft = drafted.get(key)?.value ?? null;
    const given = claim.reviews
      .filter(({ data }) => fits(data, path))
      .map(({ reviewer, data }) => ({ by: reviewer, value: valueAt(data, path) }));
    if (given.some(({ value }) => shown(value) !== shown(cell.draft))) cell.rivals = given;
  }
  return claim.findings.filter(({ code, text, path }) => {
    const cell = cellAt(path);
    if (cell) cell.isDoubtful = true;
    // Sums are worked out afresh at each change, and an empty field speaks for itself.
    if (cell && code !== "sum" && (code !== "empty" || cell.node.table)) cell.notes.push(text);
    return !cell && code !== "sum";
  });
}

export const isEdited = (cell) =>
  cell.draft !== undefined && shown(cell.value) !== shown(cell.draft);

/** The lines under a cell. */
export function remarksOn(cell, take) {
  const rival = ({ value, by }, number) =>
    el(
      "button",
      {
        tabIndex: -1,
        title: "Take this value",
        onclick: () => take(value),
        onmousedown: keepFocus,
      },
      kbd(chord(`${number + 1}`)),
      by && el("span.faint", {}, by),
      shown(value) || "(empty)",
    );
  const notes = cell.notes.filter((note) => note !== cell.fault);
  if (cell.chance < DOUBTFUL && cell.draft !== null && !cell.notes.length && !cell.fault)
    notes.push("the draft is unsure of this");
  return [
    ...(cell.fault ? [el("p.bad", {}, sentence(cell.fault))] : []),
    ...notes.map((note) => el(isEdited(cell) ? "p.settled" : "p", {}, sentence(note))),
    ...cell.rivals.slice(0, MOST_RIVALS).map(rival),
  ];
}
