/** A document's own page. */

import { call, link, parse } from "./api.js";
import { makeResizable } from "./divider.js";
import { byId, el, sentence } from "./dom.js";
import { openDocument } from "./editors.js";
import { readKey } from "./keys.js";
import { tell } from "./message.js";

const desk = byId("desk");
const { id, task } = desk.dataset;

const ACTIONS = {
  async reopen() {
    await call("POST", `/documents/${id}/reopen`);
    location.assign(link("/review", { task, id }));
  },
  async retry() {
    await call("POST", link("/retry", { id }));
    location.reload();
  },
  async delete() {
    if (!confirm("Erase this document, with its reviews and all that was learned from it?")) return;
    await call("DELETE", `/documents/${id}`);
    location.assign(link("/documents", { task }));
  },
};

for (const button of desk.querySelectorAll("footer button")) {
  button.onclick = () => ACTIONS[button.id]().catch((error) => tell(byId("message"), error));
  button.disabled = false;
}
makeResizable(desk, byId("divider"));

try {
  const { viewer, edit } = await openDocument(id);
  byId("paper").append(viewer.element);
  addEventListener(
    "keydown",
    (event) => viewer.press({ ...readKey(event), target: event.target }) && event.preventDefault(),
  );
  const data = parse(desk.dataset.data);
  if (data) {
    const editor = edit({ data });
    byId("form").append(editor.element);
    editor.start();
  }
} catch (error) {
  if (error.status === 404) byId("reopen")?.remove();
  byId("paper").append(el("p.notice", {}, `${sentence(error.message)}.`));
}
