import { el } from "../dom.js";
import { kbd } from "../keys.js";

export const HUES = Array.from({ length: 8 }, (_, n) => `hue${n}`);

// T, N, B and M are commands.
const KEYS = "1234567890qweryuiopasdfghjklzxcv";

/** The task's classes by name, each with its key and its colour. A group shares a colour. */
export function classesOf(form) {
  const groups = [...new Set(form.classes.map((each) => each.group || each.name))];
  const hueOf = (each) => HUES[groups.indexOf(each.group || each.name) % HUES.length];
  const inGroups = form.classes.toSorted(
    (a, b) => groups.indexOf(a.group || a.name) - groups.indexOf(b.group || b.name),
  );
  return new Map(
    inGroups.map((each, n) => [each.name, { ...each, key: KEYS[n], hue: hueOf(each) }]),
  );
}

export function palette(classes, choose) {
  const button = ({ name, key, hue, definition, example }) => {
    const title = [definition, example && `“${example}”`].filter(Boolean).join("\n");
    return el(
      `button.${hue}`,
      { title, onclick: () => choose(name) },
      key && kbd(key.toUpperCase()),
      name,
    );
  };
  const groups = Map.groupBy(classes.values(), (each) => each.group ?? "");
  return el(
    "div.classes",
    {},
    [...groups].map(([name, members]) =>
      el("section", {}, name && el("h3", {}, name), members.map(button)),
    ),
  );
}

/** Colours the fragments in a viewer, or in some lines. */
export function paint(surface, spans, classes) {
  for (const hue of HUES)
    surface.mark(
      hue,
      spans.filter(({ label }) => classes.get(label).hue === hue).map(({ range }) => range),
    );
}
