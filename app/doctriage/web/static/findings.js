import { el, sentence } from "./dom.js";

/** What is said of a document as a whole, if anything. */
export function listOf(findings) {
  const items = findings.map(({ text }) => el("li", {}, sentence(text)));
  return items.length > 0 && el("ul.findings.alert", {}, items);
}
