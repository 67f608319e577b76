/** The reviewer's claims: the one in hand, and the next, which is loaded ahead of time. */

import { call, link, Refused, serverTime } from "./api.js";
import { openDocument } from "./editors.js";

const IDLE_SECONDS = 600;

/** The document was taken up again, and is no longer what the reviewer has been looking at. */
export class Changed extends Error {}

const act = (claim, action, body, options) =>
  call("POST", `/claims/${claim.claim}/${action}`, body, options);

const shownOf = ({ data, reviews }) => JSON.stringify([data, reviews]);

const unless = (isHarmless) => (error) => {
  if (!(error instanceof Refused && isHarmless(error))) throw error;
  return null;
};

export class Queue {
  #task;
  #ahead = null;
  #loaded = null;
  #activeAt = Date.now();
  #renewal;
  /** {claim, viewer, edit} */
  job = null;

  constructor(task) {
    this.#task = task;
    for (const kind of ["keydown", "pointerdown"])
      addEventListener(kind, () => (this.#activeAt = Date.now()), true);
  }

  /** Takes that document, or the next one if any waits. */
  async take(id) {
    this.job = null;
    if (id) await this.#dropAhead();
    const ahead = await this.#ahead;
    this.#ahead = this.#loaded = null;
    this.job = ahead && ahead.claim.expires_at > serverTime() + 1 ? ahead : await this.#load(id);
    if (this.job) this.#ahead = this.#loadAhead();
    this.#planRenewal();
    return this.job;
  }

  /** Submits, skips or rejects. A claim that has expired is first taken up again. */
  async finish(action, body) {
    const { job } = this;
    const done = await act(job.claim, action, body).then(
      (reply) => ({ reply }),
      unless((error) => error.isLost),
    );
    if (done) return done.reply;
    const before = job.claim;
    job.claim = await call("POST", link("/claims", { id: before.id }));
    if (shownOf(job.claim) !== shownOf(before)) throw new Changed();
    return act(job.claim, action, body);
  }

  /** Lets others have the document in hand. */
  async release() {
    if (this.job) await this.#giveBack(this.job);
  }

  releaseAhead() {
    if (this.#loaded) this.#giveBack(this.#loaded);
    this.#ahead = this.#loaded = null;
  }

  async #dropAhead() {
    const ahead = await this.#ahead;
    this.#ahead = null;
    if (ahead) await this.#giveBack(ahead);
  }

  /** A claim that cannot be given back expires by itself. */
  #giveBack({ claim }) {
    return act(claim, "release", null, { keepalive: true }).catch(unless(() => true));
  }

  async #load(id) {
    const claim = await call("POST", link("/claims", id ? { id } : { task: this.#task }));
    return claim && { claim, ...(await openDocument(claim.id)) };
  }

  async #loadAhead() {
    return (this.#loaded = await this.#load().catch(unless(() => true)));
  }

  #planRenewal() {
    clearTimeout(this.#renewal);
    if (!this.job) return;
    const left = this.job.claim.expires_at - serverTime();
    this.#renewal = setTimeout(
      () => this.#renew(),
      1000 * (left > 3 ? Math.min(left / 3, 60) : 10),
    );
  }

  /** The claims of a reviewer who has walked away are left to expire. */
  async #renew() {
    const isThere = Date.now() - this.#activeAt < 1000 * IDLE_SECONDS;
    for (const { claim } of [this.job, this.#loaded].filter((job) => job && isThere)) {
      Object.assign(claim, await act(claim, "renew").catch(unless(() => true)));
    }
    this.#planRenewal();
  }
}
