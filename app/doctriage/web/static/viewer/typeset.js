import { el } from "../dom.js";

const CHUNK = /(?:[^\n]*\n){1,200}|[^\n]+/g;
const GRID = /(?:^\|[^\n]*\|\r?(?:\n|$))+/gm;
const WIDEST_UNWRAPPED = 250;
const LONGEST_LAID_OUT = 200_000;

/**
 * A text as an element, and the {start, node} of each text node in it, in order. Rows of
 * `| a | b |`, as from a spreadsheet, are set as a table, and their bars are left out.
 */
export function typeset(string, offset, isProse) {
  const chunks = [];
  const place = (start, text) => {
    chunks.push({ start: offset + start, node: new Text(text) });
    return chunks.at(-1).node;
  };
  const isPlain = isProse || string.length > LONGEST_LAID_OUT;
  const element = el("div.lines");
  let wraps = isProse;
  let reached = 0;
  const setLines = (end) => {
    const lines = string.slice(reached, end);
    // Columns stay in line unless wrapping is the only way to read the text.
    wraps ||= lines.split("\n").some((line) => line.length > WIDEST_UNWRAPPED);
    for (const m of lines.matchAll(CHUNK))
      element.append(el("div", {}, place(reached + m.index, m[0])));
  };
  for (const grid of isPlain ? [] : string.matchAll(GRID)) {
    setLines(grid.index);
    element.append(table(grid[0], (start, text) => place(grid.index + start, text)));
    reached = grid.index + grid[0].length;
  }
  setLines(string.length);
  element.classList.toggle("wrapped", wraps);
  element.classList.toggle("long", string.length > LONGEST_LAID_OUT);
  return { element, chunks };
}

function table(rows, place) {
  const element = el("table");
  for (const row of rows.matchAll(/[^\n]+/g)) {
    const line = element.insertRow();
    for (const cell of row[0].matchAll(/\|([^|]*)(?=\|)/g)) {
      line.insertCell().append(place(row.index + cell.index + 1, cell[1]));
    }
  }
  return element;
}
