/** Files and folders, sent one at a time so that each has its own outcome. */

import { call, link } from "./api.js";
import { byId, counted, el, sentence } from "./dom.js";

const drop = byId("drop");
const tally = { waiting: 0, stored: 0, refused: 0 };
let sending = Promise.resolve();

function add(file, name = file.name) {
  const query = { task: byId("for-task").value, urgent: byId("urgent").checked };
  const row = el("tr", {}, el("td", {}, name), el("td.faint", {}, "Waiting…"));
  byId("sent").hidden = false;
  byId("sent").tBodies[0].append(row);
  tally.waiting += 1;
  sending = sending.then(async () => {
    const outcome = await send(file, name, query).catch((error) => ({ problem: error.message }));
    tally.waiting -= 1;
    tally[outcome.problem ? "refused" : "stored"] += 1;
    row.replaceChildren(...describe(name, outcome));
    summarise(query.task);
  });
}

async function send(file, name, query) {
  if (file.size > drop.dataset.most) return { problem: "the file is over the limit: split it" };
  const body = new FormData();
  body.append("file", file, name);
  const { documents } = await call("POST", link("/documents", query), body);
  const refused = documents.find(({ problem }) => problem);
  if (documents.length === 1) return documents[0];
  const stored = counted(documents.filter(({ problem }) => !problem).length, "document");
  return {
    batch: `${stored} stored`,
    problem: refused && `${stored} stored, but ${refused.problem}`,
  };
}

function describe(name, { id, problem, batch, new: isNew }) {
  const news = problem ? sentence(problem) : (batch ?? (isNew ? "Stored" : "Already stored"));
  return [
    el("td", {}, id ? el("a", { href: `/documents/${id}` }, name) : name),
    el(problem ? "td.bad" : "td", {}, news),
  ];
}

function summarise(task) {
  const parts = Object.entries(tally).filter(([, count]) => count);
  byId("summary").replaceChildren(
    el("b", {}, parts.map(([what, count]) => `${count} ${what}`).join(", ")),
    el("a.button.end", { href: link("/documents", { task }) }, "See how they fare"),
  );
}

async function addEntry(entry) {
  if (/^(\.|~\$|thumbs\.db$|desktop\.ini$)/i.test(entry.name)) return;
  if (entry.isFile) return entry.file((file) => add(file, entry.fullPath.slice(1)));
  const reader = entry.createReader();
  for (let found; (found = await new Promise((resolve) => reader.readEntries(resolve))).length;) {
    for (const each of found) await addEntry(each);
  }
}

byId("files").onchange = ({ target }) => {
  for (const file of target.files) add(file);
  target.value = "";
};

addEventListener("dragover", (event) => {
  event.preventDefault();
  drop.classList.add("over");
});
addEventListener("dragleave", () => drop.classList.remove("over"));
addEventListener("drop", (event) => {
  event.preventDefault();
  drop.classList.remove("over");
  for (const item of [...event.dataTransfer.items].filter(({ kind }) => kind === "file")) {
    const entry = item.webkitGetAsEntry();
    if (entry?.isDirectory) addEntry(entry);
    else add(item.getAsFile());
  }
});
addEventListener("beforeunload", (event) => tally.waiting && event.preventDefault());
