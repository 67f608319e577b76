/** The editor for fragments, classes and targets. Its interface is described in editors.js. */

import { counted, el } from "../dom.js";
import { listOf } from "../findings.js";
import { kbd, UNDO } from "../keys.js";
import { classesOf, paint, palette } from "./classes.js";
import { Markups } from "./markups.js";
import { card, dataOf, inOrder, isSame, spansOf } from "./span.js";

export class SpanEditor {
  static prose = true;

  keys = [
    ["← → ↑ ↓", "Select a word; with Shift, more. Or drag: with Alt, to the character"],
    ["1 2 Q", "Class the selection. With none, change the class of the marked span"],
    ["T", "Make the selection the marked span's target. With none, take its target away"],
    ["M", "Move the marked span to the selection"],
    ["N B", "The next span, and the one before"],
    ["Delete", "Remove the marked span"],
    ["Esc", "Select nothing"],
    [UNDO, "Undo"],
  ];

  #viewer;
  #look;
  #hasTargets;
  #isEditable;
  #onChange;
  #onDone;
  #markups;
  #spans;
  #current = null;
  #selection = null;
  #undoing = [];
  #title = el("h2");
  #list = el("div.spans");
  #hint = el("p.faint.guide");

  constructor({ form, viewer, data, claim, onChange, onDone = () => {} }) {
    [this.#viewer, this.#onChange, this.#onDone] = [viewer, onChange, onDone];
    [this.#hasTargets, this.#isEditable] = [form.targets, Boolean(claim)];
    const look = (this.#look = { text: viewer.text, classes: classesOf(form) });
    this.#spans = spansOf(data, look.text).filter(({ label }) => look.classes.has(label));
    const findings = claim ? this.#annotate(claim) : [];
    if (claim?.reviews.length)
      this.#markups = new Markups(claim.reviews, look, (span) => this.#adopt(span));
    this.element = el(
      claim ? "div.marking" : "div",
      {},
      listOf(findings),
      claim && [
        el("h2", {}, "Classes"),
        palette(look.classes, (label) => this.#classify(label)),
        this.#hint,
      ],
      this.#title,
      this.#list,
    );
  }

  start() {
    this.#viewer.onPick = ([range], event) => this.#pick(range, event);
    this.#viewer.onLeave = this.#onDone;
    if (this.#markups) this.#viewer.element.append(this.#markups.element);
    this.#choose(this.#spans.find(({ notes }) => notes?.length) ?? this.#spans[0]);
  }

  close() {
    this.#markups?.close();
    this.#viewer.close();
  }

  data() {
    return dataOf(this.#spans, this.#look.text);
  }

  async hesitation() {
    return this.#selection && "the selected words have no class";
  }

  point() {}

  press({ undo, key, letter, shift, target }) {
    if (undo) return this.#undo();
    if (!key || target.matches("input")) return false;
    const named = [...this.#look.classes.values()].find((each) => each.key === letter);
    const action = {
      t: () => this.#aim(),
      m: () => this.#selection && this.#change({ range: this.#selection }),
      n: () => this.#step(1),
      b: () => this.#step(-1),
      Delete: () => this.#current && this.#put(this.#current, null),
      Backspace: () => this.#current && this.#put(this.#current, null),
      Escape: () => this.#select(null),
    }[letter];
    if (named) this.#classify(named.name);
    else if (action) action();
    else if (this.#viewer.cursor.move(key, shift)) this.#select(this.#viewer.cursor.range);
    else return false;
    return true;
  }

  /** Puts findings on their spans, and returns the others. */
  #annotate({ data, findings }) {
    const drafted = spansOf(data, this.#look.text);
    return findings.filter(({ text, path = [] }) => {
      const span = drafted[path[1]] && this.#spans.find((each) => isSame(each, drafted[path[1]]));
      if (span) span.notes = [...(span.notes ?? []), text];
      return !span;
    });
  }

  #pick(range, event = {}) {
    if (this.#isEditable && !event.ctrlKey && !event.metaKey) {
      this.#viewer.cursor.rest(range[0]);
      return this.#select(range);
    }
    this.#choose(
      this.#spans.findLast((span) => span.range[0] < range[1] && range[0] < span.range[1]),
    );
  }

  #select(range) {
    this.#selection = range;
    if (!range) this.#viewer.cursor.rest();
    this.#viewer.mark("picked", range ? [range] : []);
    if (range) this.#viewer.reveal(range);
    this.#guide();
    this.#onDone();
  }

  #classify(label) {
    if (this.#selection) this.#put(null, { range: this.#selection, label, target: null });
    else this.#change({ label });
  }

  /** A reviewer's span takes the place of another reading of the same fragment. */
  #adopt(span) {
    this.#put(
      this.#spans.find(({ range }) => `${range}` === `${span.range}`),
      span,
    );
  }

  #aim() {
    if (this.#hasTargets) this.#change({ target: this.#selection });
  }

  #change(changed) {
    if (this.#current) this.#put(this.#current, { ...this.#current, ...changed, notes: [] });
  }

  /** Takes out `old`, and puts in `span`. Either may be null. */
  #put(old, span) {
    const at = this.#spans.indexOf(old);
    const kept = this.#spans.filter((each) => each !== old && !(span && isSame(each, span)));
    this.#undoing.push([this.#spans, this.#current]);
    this.#show(span ? inOrder([...kept, span]) : kept, span ?? kept[at] ?? kept.at(-1));
  }

  #undo() {
    if (this.#undoing.length) this.#show(...this.#undoing.pop());
    return true;
  }

  #show(spans, current) {
    this.#spans = spans;
    this.#select(null);
    this.#choose(current);
    this.#onChange();
  }

  #step(step) {
    const count = this.#spans.length;
    this.#choose(this.#spans[(this.#spans.indexOf(this.#current) + step + count) % count]);
  }

  #choose(current = null) {
    const [viewer, spans] = [this.#viewer, this.#spans];
    this.#current = current;
    this.#title.textContent = counted(spans.length, "span");
    this.#list.replaceChildren(...spans.map((span) => this.#card(span)));
    this.#list.querySelector(".current")?.scrollIntoView({ block: "nearest" });
    paint(viewer, spans, this.#look.classes);
    viewer.mark("fragment", current ? [current.range] : []);
    viewer.mark("target", current?.target ? [current.target] : []);
    if (current) viewer.reveal(current.range);
    if (current) this.#markups?.reveal(current.range);
    if (current && !this.#selection) viewer.cursor.rest(current.range[0]);
    this.#guide();
  }

  #card(span) {
    const onclick = (event) => {
      event.stopPropagation();
      this.#put(span, null);
    };
    const element = card(
      span,
      this.#look,
      this.#isEditable &&
        el("button.quiet", { ariaLabel: "Remove", title: "Remove", onclick }, "✕"),
    );
    element.classList.toggle("current", span === this.#current);
    element.onclick = () => this.#choose(span);
    return element;
  }

  /** Says what the next step is. */
  #guide() {
    const mayAim = this.#hasTargets && this.#current;
    const aim = el("button", { onclick: () => this.#aim() }, "Make it the target", kbd("T"));
    if (this.#selection)
      this.#hint.replaceChildren("Press a class's key", ...(mayAim ? [", or ", aim] : ["."]));
    else
      this.#hint.replaceChildren(
        mayAim && !this.#current.target
          ? "Select the span's target, or another fragment."
          : "Select a fragment, by mouse or with the arrows.",
      );
  }
}
