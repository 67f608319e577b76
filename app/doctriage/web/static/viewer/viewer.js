import { el, keepFocus } from "../dom.js";
import { chord } from "../keys.js";
import { bisect, clamp } from "../numbers.js";
import { Cursor } from "./cursor.js";
import { Lines } from "./lines.js";
import { Page } from "./page.js";
import { Text } from "./text.js";

const ZOOM_STEP = 1.25;
const LINGER_MILLISECONDS = 80;
const MARGIN = 40;

const overlaps = (a, b) => a[0] < b[1] && b[0] < a[1];

// Kept from one document to the next.
let zoom = 1;

/** A document as sheets, each a Page or some Lines. Editors mark ranges in it, and hear of picks. */
export class Viewer {
  /** With the ranges selected, and the mouse's event if it was the mouse. */
  onPick = () => {};
  onHover = () => {};
  /** The search box is done with the keyboard. */
  onLeave = () => {};

  #sheets = [];
  #marks = new Map();
  #scroller = el("div.sheets", { tabIndex: -1 });
  #search = el("input", {
    type: "search",
    placeholder: `Find and select (${chord("f")})`,
    ariaLabel: "Find in the document",
  });
  #pageNumber = el("span.faint");
  #watcher;
  #revealing;

  constructor(id, view, isProse) {
    const text = (this.text = new Text(view.text, isProse));
    this.cursor = new Cursor(text, (number, step) =>
      isProse
        ? this.#sheets[0].across(number, step)
        : text.wordAt(text.across(text.words[number][0], step)),
    );
    const asText = () => [new Lines(text, [0, view.text.length], isProse)];
    const layouts =
      view.pages.length && !isProse ? [() => printed(id, view.pages, text), asText] : [asText];
    const swap = ({ target }) => {
      target.textContent = target.textContent === "Text" ? "Pages" : "Text";
      this.#lay(layouts.reverse()[0]());
    };
    const tool = (label, title, onclick) =>
      el("button.quiet", { title, onclick, tabIndex: -1, onmousedown: keepFocus }, label);
    const tools = el(
      "div.tools",
      {},
      this.#search,
      el("span.hint", {}, "Tab: next match · arrows: move · Shift: extend · Enter: take"),
      this.#pageNumber,
      layouts.length > 1 && tool("Text", "The pages, or the text that was read from them", swap),
      tool("−", `Zoom out (${chord("o")})`, () => this.#zoomBy(1 / ZOOM_STEP)),
      tool("+", `Zoom in (${chord("i")})`, () => this.#zoomBy(ZOOM_STEP)),
    );
    this.element = el(isProse ? "div.viewer.prose" : "div.viewer", {}, tools, this.#scroller);
    this.#scroller.onscroll = () => this.#showPageNumber();
    this.#search.oninput = () => this.#find(0);
    this.#lay(layouts[0]());
  }

  mark(layer, ranges) {
    this.#marks.set(layer, ranges);
    for (const sheet of this.#sheets)
      sheet.mark(
        layer,
        ranges.filter((range) => overlaps(range, sheet.range)),
      );
  }

  /** Scrolls to a range, unless it is in plain view. */
  async reveal(range) {
    const sheet = this.#sheets.find((each) => overlaps(range, each.range));
    this.#revealing = range;
    await sheet?.load();
    if (!sheet || this.#revealing !== range) return;
    const [place, frame] = [sheet.rectangleOf(range), this.#scroller.getBoundingClientRect()];
    const isOut = (from, to, margin) =>
      place[from] < frame[from] + margin || place[to] > frame[to] - margin;
    this.#scroller.scrollBy({
      top: isOut("top", "bottom", MARGIN) ? place.top - frame.top - frame.height / 3 : 0,
      left: isOut("left", "right", 0) ? place.left - frame.left - frame.width / 3 : 0,
    });
  }

  /** Shows what the keyboard has selected. */
  showCursor() {
    const { range } = this.cursor;
    this.mark("picked", range ? [range] : []);
    if (range) this.reveal(range);
  }

  /** Whether it has used the key. */
  press(key) {
    if (key.target === this.#search && key.key) return this.#pressInSearch(key);
    const action = {
      f: () => this.#search.focus(),
      i: () => this.#zoomBy(ZOOM_STEP),
      o: () => this.#zoomBy(1 / ZOOM_STEP),
      PageDown: () => this.#scroller.scrollBy({ top: 0.8 * this.#scroller.clientHeight }),
      PageUp: () => this.#scroller.scrollBy({ top: -0.8 * this.#scroller.clientHeight }),
    }[key.command ?? (key.key?.startsWith("Page") && key.key)];
    action?.();
    return Boolean(action);
  }

  close() {
    for (const layer of this.#marks.keys()) this.mark(layer, []);
  }

  #pressInSearch({ key, shift }) {
    if (this.cursor.move(key, shift)) {
      this.showCursor();
    } else if (key === "Tab" && this.#search.value) {
      this.#find(shift ? -1 : 1);
    } else if (key === "Enter" || key === "Escape") {
      const { range } = this.cursor;
      this.#search.value = "";
      this.cursor.rest();
      this.showCursor();
      this.onLeave();
      if (range && key === "Enter") this.onPick([range]);
    } else {
      return false;
    }
    return true;
  }

  #find(step) {
    this.cursor.find(this.#search.value, step);
    this.#search.classList.toggle("bad", !this.cursor.range);
    this.showCursor();
  }

  #zoomBy(factor) {
    const before = this.#scroller.scrollTop / this.#scroller.scrollHeight;
    zoom = clamp(zoom * factor, 0.4, 4);
    document.documentElement.style.setProperty("--zoom", zoom);
    this.#scroller.scrollTop = before * this.#scroller.scrollHeight;
  }

  #showPageNumber() {
    const pages = this.#sheets.filter((sheet) => sheet instanceof Page);
    const { top, height } = this.#scroller.getBoundingClientRect();
    const isBelow = ({ element }) => element.getBoundingClientRect().bottom >= top + height / 2;
    const number = Math.min(bisect(pages, isBelow) + 1, pages.length);
    this.#pageNumber.textContent = pages.length > 1 ? `Page ${number} of ${pages.length}` : "";
  }

  #lay(sheets) {
    for (const sheet of this.#sheets) sheet.close();
    this.#sheets = sheets;
    this.#scroller.replaceChildren(...sheets.map((sheet) => sheet.element));
    this.#loadWhenNear(sheets);
    this.#showPageNumber();
    const hover = (range) => this.onHover(range ?? null);
    for (const sheet of sheets)
      sheet.listen({ pick: (...picked) => this.onPick(...picked), hover });
    for (const [layer, ranges] of this.#marks) this.mark(layer, ranges);
  }

  /** The first page loads at once. Those that only fly past are never drawn. */
  #loadWhenNear(sheets) {
    const timers = new Map();
    const byElement = new Map(sheets.map((sheet) => [sheet.element, sheet]));
    const seen = ({ target, isIntersecting }) => {
      clearTimeout(timers.get(target));
      if (isIntersecting)
        timers.set(
          target,
          setTimeout(() => byElement.get(target).load(), LINGER_MILLISECONDS),
        );
    };
    this.#watcher?.disconnect();
    this.#watcher = new IntersectionObserver((all) => all.forEach(seen), {
      root: this.#scroller,
      rootMargin: "100%",
    });
    for (const { element } of sheets) this.#watcher.observe(element);
    sheets.find((sheet) => sheet instanceof Page)?.load();
  }
}

/** The pages, after any text that comes before them, such as the email that brought them. */
function printed(id, pages, text) {
  const starts = [...pages.map((page) => text.toUnit(page.start)), text.string.length];
  const before = text.of([0, starts[0]]).trim() ? [new Lines(text, [0, starts[0]])] : [];
  return [
    ...before,
    ...pages.map(
      (page, n) => new Page(`/documents/${id}/pages/${n}`, page, text, starts.slice(n, n + 2)),
    ),
  ];
}
