import { counted, el, keepFocus } from "../dom.js";
import { chord, kbd } from "../keys.js";
import { clamp } from "../numbers.js";
import { inputFor, isNumeric } from "./inputs.js";
import { build, cellsOf, columnsOf, labelOf, leavesOf, shown } from "./model.js";

const ROW_HEIGHT = 28;
const NARROWEST = 64;
const WIDEST = 320;
const CELL_PADDING = 18;
const WIDEST_KEPT = 180;
const SPARE_ROWS = 6;
const ROWS_MEASURED = 200;
const COMMANDS = { n: "Add", p: "Split", d: "Remove" };

const ruler = new OffscreenCanvas(1, 1).getContext("2d");
ruler.font = getComputedStyle(document.documentElement).font;
const widthOf = (text) => Math.ceil(ruler.measureText(text.slice(0, 100)).width);

/**
 * A table. Only the rows in view are on the page, so its length costs nothing. Tables within its
 * rows are shown beneath it, for the chosen row.
 */
export class Grid {
  #table;
  #host;
  #labels;
  #shown = new Map();
  #count = el("span");
  #body = el("div.body");
  #inner = el("div");
  #scroller;
  remarks = el("div.remarks");
  /** The chosen row. */
  row = null;

  /** `host` has `isEditable`, and `command(letter, table)` for the buttons. */
  constructor(table, host, within = "") {
    [this.#table, this.#host] = [table, host];
    table.grid = this;
    const fields = columnsOf(build(table.node.row)).map((cell) => cell.node);
    this.#labels = fields.map((field) => labelOf(field, table.node.name));
    const titles = fields.map((field, n) =>
      el(isNumeric(field) ? "span.numeric" : "span", { title: field.description }, this.#labels[n]),
    );
    this.#scroller = el(
      "div.grid",
      { tabIndex: -1, onscroll: () => this.#fill() },
      el("div.row.heading", {}, el("span"), titles),
      this.#body,
    );
    const buttons = Object.entries(host.isEditable ? COMMANDS : {}).map(([letter, text]) =>
      el(
        "button.quiet",
        { onclick: () => host.command(letter, table), onmousedown: keepFocus },
        text,
        kbd(chord(letter)),
      ),
    );
    const title = el(
      "h2",
      { title: table.node.description },
      labelOf(table.node, within),
      " · ",
      this.#count,
    );
    this.element = el(
      "section.table",
      {},
      el("header", {}, title, buttons),
      this.remarks,
      this.#scroller,
      this.#inner,
    );
    this.remarks.classList.toggle(
      "expected",
      cellsOf(table).some((cell) => cell.notes.length + cell.rivals.length),
    );
    this.#measure();
    this.redraw();
  }

  /** After rows have been added or removed. */
  redraw() {
    const { rows } = this.#table;
    for (const row of this.#shown.keys()) this.#hide(row);
    this.#count.textContent = counted(rows.length, "row");
    this.#body.style.height = `${rows.length * ROW_HEIGHT}px`;
    if (!rows.includes(this.row)) this.choose(rows[0] ?? null);
    this.#fill();
  }

  choose(row) {
    if (row === this.row) return;
    this.row = row;
    this.remarks.replaceChildren();
    this.#fill();
    for (const [each, element] of this.#shown)
      element.classList.toggle("current", each === row && this.#isMarked(row));
    const tables = row ? leavesOf(row).filter((part) => part.rows) : [];
    this.#inner.replaceChildren(
      ...tables.map((table) => new Grid(table, this.#host, this.#table.node.name).element),
    );
  }

  /** Scrolls the table, and not the form around it, to a cell of the chosen row. */
  reveal({ input }) {
    const [place, frame] = [input, this.#scroller].map((each) => each.getBoundingClientRect());
    const inView = Math.min(frame.bottom, innerHeight - 4 * ROW_HEIGHT);
    this.#scroller.scrollBy({
      top: place.bottom > inView ? place.top - frame.top - 3 * ROW_HEIGHT : 0,
      left: place.right > frame.right ? place.left - frame.left - frame.width / 2 : 0,
    });
  }

  /** A chosen row stands out where there is something beneath that belongs to it. */
  #isMarked(row) {
    return leavesOf(row).some((part) => part.rows);
  }

  #measure() {
    const sample = this.#table.rows.slice(0, ROWS_MEASURED).map(columnsOf);
    const widths = this.#labels.map((label, n) => {
      const texts = [...label.split(" "), ...sample.map((cells) => shown(cells[n].value))];
      return clamp(CELL_PADDING + Math.max(...texts.map(widthOf)), NARROWEST, WIDEST);
    });
    const least = widths.map((width) => Math.min(width, WIDEST_KEPT));
    const total = least.reduce((sum, width) => sum + width, 0);
    this.#scroller.style.setProperty(
      "--columns",
      widths.map((width, n) => `minmax(${least[n]}px, ${width}fr)`).join(" ") || "1fr",
    );
    this.#scroller.style.setProperty("--least", `${total}px`);
    this.#scroller.classList.toggle("wide", total > 3 * WIDEST_KEPT);
  }

  /** The chosen row always stays, as it may have the cursor. The others are kept in Tab's order. */
  #fill() {
    const { rows } = this.#table;
    const first = Math.max(Math.floor(this.#scroller.scrollTop / ROW_HEIGHT) - SPARE_ROWS, 0);
    const chosen = rows.indexOf(this.row);
    const inView = Array.from(
      { length: Math.ceil((0.62 * innerHeight) / ROW_HEIGHT) + 2 * SPARE_ROWS },
      (_, n) => first + n,
    );
    const numbers = [...new Set([...inView, chosen - 1, chosen, chosen + 1])]
      .filter((n) => rows[n])
      .sort((a, b) => b - a);
    const wanted = new Set(numbers.map((n) => rows[n]));
    for (const row of this.#shown.keys()) if (!wanted.has(row)) this.#hide(row);
    let next = null;
    for (const n of numbers)
      next = this.#shown.get(rows[n]) ?? this.#body.insertBefore(this.#draw(rows[n], n), next);
  }

  #draw(row, number) {
    const inputs = columnsOf(row).map((cell, n) =>
      inputFor(cell, `${this.#labels[n]}, row ${number + 1}`, this.#host.isEditable),
    );
    const handle = el(
      "button.quiet",
      {
        tabIndex: inputs.length ? -1 : 0,
        onclick: () => (inputs[0] ? inputs[0].focus() : this.choose(row)),
      },
      `${number + 1}`,
    );
    const element = el(
      row === this.row && this.#isMarked(row) ? "div.row.current" : "div.row",
      {},
      handle,
      inputs,
    );
    element.style.top = `${number * ROW_HEIGHT}px`;
    this.#shown.set(row, element);
    return element;
  }

  #hide(row) {
    const element = this.#shown.get(row);
    this.#shown.delete(row);
    for (const cell of columnsOf(row)) cell.input = null;
    element.remove();
  }
}
