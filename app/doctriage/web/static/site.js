import { link } from "./api.js";
import { byId } from "./dom.js";
import { forgetEdits } from "./edits.js";

const shown = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
for (const time of document.querySelectorAll("time"))
  time.textContent = shown.format(new Date(time.dateTime));

byId("task")?.addEventListener("change", ({ target }) => {
  location.assign(link(`/${target.dataset.page}`, { task: target.value }));
});

// The next person at this browser must not find a document's data in it.
byId("logout")?.addEventListener("submit", () => forgetEdits());
