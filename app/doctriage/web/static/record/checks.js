/** The server's word on the data as it stands: faults, sums, and where each value is printed. */

import { el, sentence } from "../dom.js";
import { dataOf, haveSameRows, isCell, keyOf, shown, valueAt } from "./model.js";

const PAUSE_MILLISECONDS = 120;

export class Checks {
  element = el("div.sums", { role: "status" });
  /** The sentence of the first sum that does not hold. */
  broken = null;

  #root;
  #host;
  #timer;
  #version = 0;
  #latest = null;

  /** `host` has `check(data)`, `onChecked(cells)`, `go(cell)` and the viewer's `text`. */
  constructor(root, host) {
    [this.#root, this.#host] = [root, host];
  }

  soon() {
    this.close();
    this.#timer = setTimeout(() => this.now(), PAUSE_MILLISECONDS);
  }

  now() {
    clearTimeout(this.#timer);
    return (this.#latest ??= this.#run());
  }

  /** An answer that is on its way is of data that has changed since. */
  close() {
    clearTimeout(this.#timer);
    this.#version += 1;
    this.#latest = null;
  }

  async #run() {
    const [version, index] = [this.#version, new Map()];
    const sent = dataOf(this.#root, index);
    // The server checks again on approval, so a check that fails is only a lost convenience.
    const checked = await this.#host.check(sent).catch(() => null);
    if (version !== this.#version) return;
    if (!checked) return this.element.replaceChildren();
    const cells = [...index].filter(([, part]) => isCell(part));
    for (const [key, cell] of cells) {
      Object.assign(cell, { fault: null, place: cell.picked ?? null });
      const path = cell.isRaw && JSON.parse(key);
      // The server drops a row that has only "-" or "n/a", and then its row numbers are not ours.
      if (path && haveSameRows(sent, checked.data, path)) cell.typed = valueAt(checked.data, path);
    }
    for (const [path, start, end] of checked.places) {
      const cell = index.get(keyOf(path));
      if (cell) cell.place ??= [this.#host.text.range(start, end)];
    }
    const broken = checked.sums.flatMap((sum) => sum.broken);
    for (const { path = [], text } of [...broken, ...checked.problems])
      Object.assign(index.get(keyOf(path)) ?? {}, { fault: text });
    this.broken = broken[0]?.text;
    this.element.replaceChildren(...checked.sums.map((sum) => this.#line(sum, index)));
    this.#host.onChecked(cells.map(([, cell]) => cell));
  }

  #line({ written, holds, value, broken }, index) {
    if (holds === false) {
      const more = broken.length > 1 ? `, and ${broken.length - 1} more` : "";
      const onclick = () => this.#host.go(index.get(keyOf(broken[0].path)));
      return el(
        "button.jump.bad",
        { tabIndex: -1, onclick },
        `✗ ${sentence(broken[0].text)}${more}`,
      );
    }
    const plain = written
      .replace(/\w+\./g, (name) => (/\d\./.test(name) ? name : ""))
      .replaceAll("_", " ")
      .replaceAll("*", "×")
      .replace(/\bsum\(/g, "sum of (")
      .replace(/(?:optional)?\(([\w ]+)\)/g, "$1");
    const outcome = value === null ? "" : `: ${shown(value)}`;
    return el(
      holds ? "div.holds" : "div.faint",
      {},
      holds ? `✓ ${sentence(plain)}${outcome}` : `– ${sentence(plain)}: a value is empty`,
    );
  }
}
