/** The review page: one document after another. */

import { call, link, Refused } from "./api.js";
import { makeResizable } from "./divider.js";
import { byId, el } from "./dom.js";
import { Edits } from "./edits.js";
import { chord, kbd, readKey } from "./keys.js";
import { tell } from "./message.js";
import { Changed, Queue } from "./queue.js";

const POLL_MILLISECONDS = 3000;
// A second press this soon after an approval is a slip: no one has read the next document.
const GLANCE_MILLISECONDS = 300;
const REOPEN = "Reopen";
const KEYS = [
  ["Enter", "Approve, when no field has the cursor"],
  ["Ctrl+Enter", "Approve, from anywhere"],
  [chord("s"), "Skip: to the back of the queue"],
  [chord("x"), "Reject: not this kind of document"],
  [chord("b"), "Back to the document that you have just finished or skipped"],
  [chord("f"), "Find words in the document, and select them by keyboard"],
  ["PgUp PgDn", "Scroll the document"],
  [`${chord("i")} ${chord("o")}`, "Zoom in and out"],
];

const desk = byId("desk");
const { task, reviewer } = desk.dataset;
const queue = new Queue(task);
const edits = new Edits(reviewer, task);

let editor = null;
let isBusy = false;
let hasHesitated = false;
let last = null;
let finishedAt = -Infinity;

const say = (...news) => tell(byId(queue.job ? "message" : "idle-message"), ...news);
const rest = () => byId("approve").focus();
const button = (text, onclick, ...more) => el("button", { onclick }, text, more);

/** One action at a time, so that a second key press cannot approve a document unseen. */
const alone = (action) => async () => {
  if (isBusy) return;
  isBusy = desk.ariaBusy = true;
  try {
    await action();
  } catch (error) {
    await explain(error);
  } finally {
    isBusy = desk.ariaBusy = false;
  }
};

async function explain(error) {
  if (error instanceof Changed) {
    await advance(queue.job.claim.id);
    say(new Error("this document changed while it was out of your hands: look at it again"));
  } else if (error instanceof Refused) {
    say(error, error.isLost && editor && button("Go on to the next", alone(advance)));
    if (error.problems.length) editor.point(error.problems);
  } else {
    throw error;
  }
}

async function advance(id) {
  try {
    await queue.take(id);
  } finally {
    show();
  }
}

function show() {
  const { job } = queue;
  editor?.close();
  editor = null;
  hasHesitated = false;
  desk.hidden = !job;
  byId("idle").hidden = Boolean(job);
  history.replaceState(null, "", link("/review", { task, id: job?.claim.id }));
  if (job) open(job);
  showWaiting().catch(() => byId("waiting").replaceChildren());
}

function open({ claim, viewer, edit }) {
  const kept = edits.load(claim.id);
  editor = edit({ claim, data: kept ?? claim.data, onChange: keepEdits, onDone: rest });
  desk.dataset.id = claim.id;
  byId("name").replaceChildren(
    el("a", { href: `/documents/${claim.id}`, title: "History" }, claim.names[0]),
  );
  byId("paper").replaceChildren(viewer.element);
  byId("form").replaceChildren(editor.element);
  byId("form").scrollTop = 0;
  editor.start();
  rest();
  say(kept ? "Your unsent edits are back." : "", button("Discard them", discardEdits));
}

async function showWaiting() {
  const tasks = await call("GET", "/tasks");
  const wanted = ({ reviews_wanted }) => `${reviews_wanted.toLocaleString()} to review`;
  byId("waiting").textContent = wanted(tasks.find(({ name }) => name === task));
  const others = tasks.filter((each) => each.name !== task && each.reviews_wanted);
  const linkTo = (other) =>
    el(
      "a.button",
      { href: link("/review", { task: other.name }) },
      `${other.name}: ${wanted(other)}`,
    );
  byId("elsewhere").replaceChildren(...others.map(linkTo));
}

function keepEdits() {
  hasHesitated = false;
  const isKept = edits.save(queue.job.claim.id, editor.data());
  say(isKept ? "" : new Error("this browser has no room to keep your edits: do not reload"));
}

function discardEdits() {
  edits.drop(queue.job.claim.id);
  show();
}

/** Goes on to the next document. `wayBack` names the button that returns to this one, if any. */
async function moveOn(news, wayBack) {
  const { id, names } = queue.job.claim;
  last = wayBack ? { id, isFinished: wayBack === REOPEN } : null;
  await advance();
  finishedAt = performance.now();
  if (queue.job && edits.load(queue.job.claim.id)) return;
  say(`${news} ${names[0]}`, wayBack && button(wayBack, goBack, kbd(chord("b"))));
}

const approve = alone(async () => {
  if (performance.now() - finishedAt < GLANCE_MILLISECONDS) return;
  const doubt = !hasHesitated && (await editor.hesitation());
  if (doubt) {
    hasHesitated = true;
    rest();
    return say(new Error(`${doubt}. Press Enter again to approve it as it is`));
  }
  const { state } = await queue.finish("submit", { data: editor.data() });
  edits.drop(queue.job.claim.id);
  await moveOn("Approved", state === "reviewed" && REOPEN);
});

const skip = alone(async () => {
  await queue.finish("skip").catch((error) => {
    if (!error.isLost) throw error;
  });
  edits.setAside(queue.job.claim.id);
  await moveOn("Skipped", "Go back");
});

const reject = alone(async () => {
  await queue.finish("reject");
  edits.drop(queue.job.claim.id);
  await moveOn("Rejected", REOPEN);
});

const goBack = alone(async () => {
  if (!last) return;
  const { id, isFinished } = last;
  if (isFinished) await call("POST", `/documents/${id}/reopen`);
  last = null;
  await queue.release();
  await advance(id);
});

function askToReject() {
  byId("rejecting").returnValue = "";
  byId("rejecting").showModal();
}

function showKeys() {
  const rows = [...KEYS, ...editor.keys].map(([keys, meaning]) => [
    el(
      "dt",
      {},
      keys.split(" ").flatMap((key) => [" ", kbd(key)]),
    ),
    el("dd", {}, meaning),
  ]);
  byId("keys")
    .querySelector("dl")
    .replaceChildren(...rows.flat());
  byId("keys").showModal();
}

const COMMANDS = { s: skip, x: askToReject, h: showKeys };

/** What a key does on this page as a whole, if anything. */
function actionOf(event, key) {
  if (key.command === "b") return goBack;
  if (!editor) return null;
  const isResting = [byId("approve"), document.body].includes(event.target);
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey || (key.key && isResting)))
    return approve;
  return COMMANDS[key.command];
}

addEventListener("keydown", (event) => {
  if (event.target.closest("dialog, .top")) return;
  const key = { ...readKey(event), target: event.target };
  const action = actionOf(event, key);
  if (action && !event.repeat) action();
  // What was typed while an answer is on its way would be lost with that document.
  const isUsed =
    action ||
    (isBusy && key.key) ||
    (editor && (queue.job?.viewer.press(key) || editor.press(key)));
  if (isUsed) event.preventDefault();
});

addEventListener("pagehide", () => {
  queue.releaseAhead();
  if (queue.job && !edits.load(queue.job.claim.id)) queue.release();
});

for (const control of document.querySelectorAll("[data-command]")) {
  control.append(kbd(chord(control.dataset.command)));
  control.onclick = COMMANDS[control.dataset.command];
}
byId("approve").onclick = approve;
byId("rejecting").onclose = ({ target }) => target.returnValue && reject();
makeResizable(desk, byId("divider"));
setInterval(() => queue.job || alone(advance)(), POLL_MILLISECONDS);

/** Begins with the document in the address, or with one that has unsent edits. */
alone(async () => {
  const asked = new URLSearchParams(location.search).get("id");
  let refusal = null;
  for (const id of asked ? [asked] : edits.ids()) {
    try {
      return await advance(id);
    } catch (error) {
      if (!error.isLost) throw error;
      refusal = error;
    }
  }
  await advance();
  if (asked) say(refusal);
})();
