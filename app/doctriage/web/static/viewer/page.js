import { call } from "../api.js";
import { el, keepFocus } from "../dom.js";
import { bisect } from "../numbers.js";

const LEAST_DRAG = 0.004;

/** One printed page: its picture, with marks over the words. Rectangles are shares of its size. */
export class Page {
  #path;
  #size;
  #text;
  #words = [];
  #loading = null;
  #marks = new Map();

  constructor(path, size, text, range) {
    [this.#path, this.#size, this.#text, this.range] = [path, size, text, range];
    this.element = el("div.page");
    this.element.style.aspectRatio = size.width / size.height;
    // A narrow receipt is not blown up to the width of the screen.
    if (size.height > 1.8 * size.width)
      this.element.style.maxWidth = "calc(460px * var(--zoom, 1))";
  }

  load() {
    return (this.#loading ??= this.#fetch());
  }

  async #fetch() {
    const failed = () =>
      this.element.append(el("p.alert", {}, "This page cannot be drawn: use Text above."));
    this.element.prepend(el("img", { src: `/api${this.#path}/image`, alt: "", onerror: failed }));
    const { width, height } = this.#size;
    const words = await call("GET", `${this.#path}/words`).catch(() => []);
    this.#words = words.map(([start, end, left, top, right, bottom]) => ({
      range: this.#text.range(start, end),
      left: left / width,
      top: top / height,
      right: right / width,
      bottom: bottom / height,
    }));
    for (const [layer, { ranges }] of this.#marks) this.mark(layer, ranges);
  }

  /** A drag takes the words in its rectangle, so a block beside another can be selected alone. */
  listen({ pick, hover }) {
    let from = null;
    this.element.onpointerdown = (event) => {
      if (event.button) return;
      from = this.#pointOf(event);
      this.element.setPointerCapture(event.pointerId);
    };
    this.element.onmousedown = keepFocus;
    this.element.onpointermove = (event) => {
      const band = spanning(from ?? this.#pointOf(event), this.#pointOf(event));
      if (!from) return hover(this.#within(band)[0]);
      this.#draw("band", [band]);
      this.mark("picked", this.#within(band));
    };
    this.element.onpointerleave = () => hover(null);
    this.element.onpointerup = this.element.onpointercancel = (event) => {
      const ranges =
        from && event.type === "pointerup"
          ? this.#within(spanning(from, this.#pointOf(event)))
          : [];
      from = null;
      this.#draw("band", []);
      this.mark("picked", []);
      if (ranges.length) pick(ranges, event);
    };
  }

  mark(layer, ranges) {
    this.#draw(
      layer,
      ranges.flatMap((range) => this.#rectangles(range)),
      ranges,
    );
  }

  close() {}

  /** Where a range is on the screen. */
  rectangleOf(range) {
    const [found] = this.#rectangles(range);
    const { x, y, width, height } = this.element.getBoundingClientRect();
    if (!found) return new DOMRect(x, y, 0, 0);
    const { left, top, right, bottom } = found;
    return new DOMRect(
      x + left * width,
      y + top * height,
      (right - left) * width,
      (bottom - top) * height,
    );
  }

  #draw(layer, rectangles, ranges = []) {
    for (const old of this.#marks.get(layer)?.elements ?? []) old.remove();
    const elements = rectangles.map(({ left, top, right, bottom }) => {
      const mark = el(`div.mark.${layer}`);
      mark.style.inset = [top, 1 - right, 1 - bottom, left]
        .map((share) => `${100 * share}%`)
        .join(" ");
      return mark;
    });
    this.element.append(...elements);
    this.#marks.set(layer, { ranges, elements });
  }

  /** One rectangle for each line that a range runs over. */
  #rectangles([start, end]) {
    const words = this.#words;
    const covered = words.slice(
      bisect(words, (w) => w.range[1] > start),
      bisect(words, (w) => w.range[0] >= end),
    );
    const lines = [];
    covered.forEach((word, number) => {
      const before = covered[number - 1];
      if (!before || this.#text.of([before.range[1], word.range[0]]).includes("\n"))
        lines.push(word);
      else lines.push(spanning(lines.pop(), word));
    });
    return lines;
  }

  #pointOf({ clientX, clientY }) {
    const { x, y, width, height } = this.element.getBoundingClientRect();
    const [left, top] = [(clientX - x) / width, (clientY - y) / height];
    return { left, top, right: left, bottom: top };
  }

  /** A drag leaves out the lines that it only grazes. */
  #within(band) {
    const isClick = Math.max(band.right - band.left, band.bottom - band.top) < LEAST_DRAG;
    const taken = this.#words.filter((word) => {
      const rim = isClick ? 0 : (word.bottom - word.top) / 5;
      return (
        word.left <= band.right &&
        band.left <= word.right &&
        word.top + rim <= band.bottom &&
        band.top <= word.bottom - rim
      );
    });
    return taken.slice(0, isClick ? 1 : undefined).map((word) => word.range);
  }
}

function spanning(a, b) {
  return {
    left: Math.min(a.left, b.left),
    top: Math.min(a.top, b.top),
    right: Math.max(a.right, b.right),
    bottom: Math.max(a.bottom, b.bottom),
  };
}
