/** The editor for a record under any schema. Its interface is described in editors.js. */

import { el } from "../dom.js";
import { listOf } from "../findings.js";
import { chord, UNDO } from "../keys.js";
import { Checks } from "./checks.js";
import { compared } from "./compared.js";
import { cellOfInput, showState, showValue } from "./inputs.js";
import { layOut } from "./layout.js";
import {
  build,
  cellsOf,
  columnsOf,
  dataOf,
  indexOf,
  isCell,
  keyOf,
  rowsAround,
  shown,
  written,
} from "./model.js";
import { annotate, remarksOn } from "./remarks.js";
import { added, removed, replaced, rowNumber, split } from "./rows.js";

const needsALook = (cell) => cell.isDoubtful || cell.fault || cell.isNew;

export class RecordEditor {
  static prose = false;

  keys = [
    ["Tab", "Into the marked field; or just type, to replace its value"],
    ["Enter", "In a field: on to the next doubtful one, and last to Approve"],
    ["↑ ↓", "The field or the row before and after"],
    ["Esc", "Back to Approve"],
    [`${chord("1")} ${chord("2")}`, "Take a rival answer"],
    [`${chord("n")} ${chord("p")} ${chord("d")}`, "Add a row; split it at the cursor; remove it"],
    [UNDO, "Undo"],
    ["Click Drag", "Words in the document fill the marked field; with Shift they are added"],
    ["Ctrl+Click", "From a value in the document to its field"],
  ];

  #root;
  #viewer;
  #checks;
  #order;
  #onChange;
  #onDone;
  #current = null;
  #pointed = null;
  #placed = [];
  #undoing = [];
  /** The cell whose typing is the last step to undo. */
  #typingIn = null;

  constructor({ form, viewer, data, claim, check, onChange, onDone = () => {} }) {
    [this.#viewer, this.#onChange, this.#onDone] = [viewer, onChange, onDone];
    this.isEditable = Boolean(claim);
    const root = (this.#root = build(form, data));
    const findings = claim ? annotate(root, claim) : [];
    const cells = cellsOf(root);
    if (cells.every((cell) => cell.value === null)) for (const cell of cells) cell.isNew = true;
    const go = (cell) => this.go(cell);
    this.#checks = new Checks(root, {
      check,
      go,
      text: viewer.text,
      onChecked: (all) => this.#showChecked(all),
    });
    const { elements, order } = layOut(root, this);
    this.#order = order;
    this.element = el(
      "div.record",
      { oninput: ({ target }) => this.#hear(cellOfInput.get(target)) },
      listOf(findings),
      claim?.reviews.length > 0 &&
        compared(root, claim.reviews, (table, rows) =>
          this.#changeRows(table, replaced(table, rows)),
        ),
      elements,
      this.#checks.element,
    );
    this.element.addEventListener("focusin", ({ target }) => this.#choose(cellOfInput.get(target)));
    this.element.addEventListener("focusout", ({ target }) => this.#tidy(cellOfInput.get(target)));
    for (const cell of cells) this.#show(cell);
  }

  async start() {
    this.#viewer.onPick = (ranges, event) => this.#pick(ranges, event);
    this.#viewer.onHover = (range) => this.#hover(range);
    this.#viewer.onLeave = () => this.go(this.#current);
    const cells = this.#cells();
    this.#choose(cells.find(needsALook) ?? cells[0]);
    if (this.#current) rowsAround(this.#current).at(-1)?.parent.grid.reveal(this.#current);
    await this.#checks.now();
    if (this.element.isConnected) this.#showPlace(true);
  }

  close() {
    this.#checks.close();
    this.#viewer.close();
  }

  data() {
    return dataOf(this.#root);
  }

  /** A draft's own broken sums have been pointed out already. */
  async hesitation() {
    if (!this.#undoing.length) return null;
    await this.#checks.now();
    return this.#checks.broken;
  }

  point(problems) {
    const index = indexOf(this.#root);
    this.go(
      problems.map(({ path = [] }) => index.get(keyOf(path))).find((part) => part && isCell(part)),
    );
  }

  press({ command, undo, key, shift, target }) {
    if (undo) return target.type !== "search" && this.#undo();
    if (command) return this.command(command);
    const inField = cellOfInput.has(target);
    if (!inField && !target.matches("#approve, body, .sheets")) return false;
    if (key === "ArrowDown" || key === "ArrowUp") this.#step(key === "ArrowDown" ? 1 : -1, inField);
    else if (key === "Escape") this.#onDone();
    else if (key === "Enter" && inField && !shift) this.#next();
    else return !inField && this.#enter(key, shift);
    return true;
  }

  /** From outside the fields into the marked one. A typed key is left to land there. */
  #enter(key, shift) {
    const onlyMoves = key === " " || (key === "Tab" && !shift);
    if (onlyMoves || /^(.|Backspace|Delete)$/u.test(key)) this.go(this.#current);
    return onlyMoves && Boolean(this.#current);
  }

  /** Whether there is such a command. One for rows acts on `table`, or on the current one. */
  command(letter, table = this.#table()) {
    const rival = this.#current?.rivals[letter - 1];
    if (rival) this.#take(this.#current, rival.value);
    const change = { n: added, p: split, d: removed }[letter];
    if (table && change) this.#changeRows(table, change(table, this.#current));
    return Boolean(change) || /^[1-9]$/.test(letter);
  }

  /** Puts the cursor in a cell, with its value selected. */
  go(cell) {
    this.#choose(cell);
    cell?.input.focus();
    cell?.input.select?.();
  }

  #cells() {
    return this.#order.flatMap(cellsOf);
  }

  #table() {
    return (
      (this.#current && rowsAround(this.#current).at(-1)?.parent) ??
      this.#order.find((part) => part.rows)
    );
  }

  #choose(cell) {
    if (!cell) return;
    for (const row of rowsAround(cell)) row.parent.grid.choose(row);
    if (cell === this.#current) return;
    this.#mark(cell);
    this.#show(cell);
    this.#showPlace(true);
  }

  #mark(cell) {
    for (const each of [this.#current, cell].filter(Boolean)) {
      each.isMarked = each === cell;
      showState(each);
    }
    [this.#current, this.#typingIn] = [cell, null];
  }

  #next() {
    const cells = this.#cells();
    const next = cells.slice(cells.indexOf(this.#current) + 1).find(needsALook);
    if (next) this.go(next);
    else this.#onDone();
  }

  /** In a table, to the same column of the next row. */
  #step(step, inField) {
    const cell = this.#current;
    if (!cell || !inField) return this.go(cell);
    const row = rowsAround(cell).at(-1);
    const beside = row?.parent.rows[row.parent.rows.indexOf(row) + step];
    if (beside) return this.go(columnsOf(beside)[columnsOf(row).indexOf(cell)]);
    const cells = this.#cells();
    const next = cells[cells.indexOf(row ? cellsOf(row).at(step > 0 ? -1 : 0) : cell) + step];
    if (next) this.go(next);
    else if (step > 0) this.#onDone();
  }

  #hear(cell) {
    if (this.#typingIn !== cell) this.#undoing.push(this.#restorer(cell));
    this.#typingIn = cell;
    Object.assign(cell, {
      value: written(cell, cell.input.value),
      isRaw: true,
      typed: undefined,
      picked: null,
    });
    this.#show(cell);
    this.#changed();
  }

  /** `picked` is where in the document the value was taken from. */
  #take(cell, value, picked = null) {
    this.#undoing.push(this.#restorer(cell));
    this.#set(cell, { value, picked, isRaw: Boolean(picked) });
    this.#changed();
  }

  #set(cell, state) {
    Object.assign(cell, state, { typed: undefined });
    this.#typingIn = null;
    showValue(cell);
    this.#show(cell);
    this.#choose(cell);
    if (document.activeElement === cell.input) cell.input.select?.();
  }

  #restorer(cell) {
    const { value, picked, isRaw } = cell;
    return () => this.#set(cell, { value, picked, isRaw });
  }

  #undo() {
    const undo = this.#undoing.pop();
    undo?.();
    if (undo) this.#changed();
    return true;
  }

  #changed() {
    this.#checks.soon();
    this.#onChange();
  }

  #changeRows(table, change) {
    if (!change) return;
    const before = { rows: table.rows, choose: Math.max(rowNumber(table, this.#current), 0) };
    this.#undoing.push(() => this.#putRows(table, before));
    this.#putRows(table, change);
    this.#changed();
  }

  #putRows(table, { rows, choose }) {
    for (const row of rowsAround(table)) row.parent.grid.choose(row);
    table.rows = rows;
    table.grid.redraw();
    const row = rows[Math.min(choose, rows.length - 1)] ?? null;
    table.grid.choose(row);
    this.#mark(null);
    this.go(cellsOf(row ?? rowsAround(table).at(-1) ?? table)[0]);
    if (!this.#current) this.#onDone();
  }

  #pick(ranges, event = {}) {
    if (!this.isEditable || event.ctrlKey || event.metaKey)
      return this.go(this.#printedAt(ranges[0]));
    const cell = this.#current;
    if (!cell) return;
    const kept = event.shiftKey ? cell : {};
    const words = [shown(kept.value), ...ranges.map((range) => this.#viewer.text.of(range))];
    const value = words.join(" ").replace(/[\s|]+/g, " ");
    this.#take(cell, value.trim(), [...(kept.place ?? []), ...ranges]);
    this.go(cell);
  }

  #printedAt([start, end]) {
    return this.#placed.find((cell) =>
      cell.place?.some((range) => range[0] < end && start < range[1]),
    );
  }

  #hover(range) {
    this.#viewer.mark("hovered", range ? [range] : []);
    this.#pointed?.input?.classList.remove("pointed");
    this.#pointed = range && this.#printedAt(range);
    this.#pointed?.input?.classList.add("pointed");
  }

  #showChecked(cells) {
    for (const cell of cells) {
      if (cell !== this.#typingIn || document.activeElement !== cell.input) this.#tidy(cell);
      if (cell.input) this.#show(cell);
    }
    this.#placed = cells.filter((cell) => cell.place);
    this.#viewer.mark(
      "placed",
      this.#placed.flatMap((cell) => cell.place),
    );
    this.#showPlace(false);
  }

  /** Once the typing is over, a value is shown as the server has read it: "1.234,50" as 1234.5. */
  #tidy(cell) {
    if (!cell?.isRaw || cell.typed === undefined) return;
    Object.assign(cell, { value: cell.typed, isRaw: false });
    if (cell.input?.value === shown(cell.value)) return;
    showValue(cell);
    showState(cell);
    if (document.activeElement === cell.input) cell.input.select?.();
  }

  #show(cell) {
    showState(cell);
    const remarks =
      cell.remarks ?? (cell === this.#current && rowsAround(cell).at(-1).parent.grid.remarks);
    const take = (value) => {
      this.#take(cell, value);
      this.go(cell);
    };
    if (remarks) remarks.replaceChildren(...remarksOn(cell, take));
  }

  /** A cell that is empty, or not in the document, is looked for where the rest of its row is. */
  #showPlace(scroll) {
    const place = this.#current?.place ?? [];
    const row = this.#current && rowsAround(this.#current).at(-1);
    const around = row ? columnsOf(row).flatMap((cell) => cell.place ?? []) : [];
    this.#viewer.mark("around", around);
    this.#viewer.mark("current", place);
    const first = place[0] ?? around[0];
    if (scroll && first) this.#viewer.reveal(first);
    if (scroll) this.#viewer.cursor.rest(first?.[0]);
  }
}
