/** Changes to a table's rows, each as the `rows` to have and the number of the one to `choose`. */

import { build, cellsOf, columnsOf, dataOf, rowsAround } from "./model.js";

function newRow(table, data) {
  const row = build(table.node.row, data, table);
  for (const cell of cellsOf(row)) cell.isNew = true;
  return row;
}

/** The number of the table's row that holds a cell, or -1. */
export const rowNumber = (table, cell) =>
  table.rows.indexOf(cell && rowsAround(cell).find((row) => row.parent === table));

/** Below the cell, or else at the end. */
export function added(table, cell) {
  const at = rowNumber(table, cell) + 1 || table.rows.length;
  return { rows: table.rows.toSpliced(at, 0, newRow(table, null)), choose: at };
}

/** What follows the cursor moves to a new row. With the cursor at an end, the row is copied. */
export function split(table, cell) {
  const at = rowNumber(table, cell);
  if (at < 0) return null;
  const column = columnsOf(table.rows[at]).indexOf(cell);
  const { value, selectionStart: cut } = cell.input ?? {};
  const isCut = column >= 0 && cut > 0 && cut < value.length;
  const data = dataOf(table.rows[at]);
  const halves = [newRow(table, data), newRow(table, isCut ? null : data)];
  (isCut ? [value.slice(0, cut), value.slice(cut)] : []).forEach((text, n) => {
    Object.assign(columnsOf(halves[n])[column], { value: text.trim(), isRaw: true });
  });
  return { rows: table.rows.toSpliced(at, 1, ...halves), choose: at + 1 };
}

export function removed(table, cell) {
  const at = rowNumber(table, cell);
  return at < 0 ? null : { rows: table.rows.toSpliced(at, 1), choose: at };
}

export function replaced(table, data) {
  return {
    rows: build(table.node, data).rows.map((row) => Object.assign(row, { parent: table })),
    choose: 0,
  };
}
