export class Refused extends Error {
  /** `status` is 0 where no answer came. */
  constructor(status, { error, problems = [] }) {
    super(error);
    Object.assign(this, { status, problems });
  }

  /** The claim has ended, someone else has the document, or it has been deleted. */
  get isLost() {
    return this.status === 409 || this.status === 404;
  }
}

let clockAhead = 0;

/** Seconds since 1970 by the server's clock, which is the one that claims expire by. */
export const serverTime = () => (Date.now() + clockAhead) / 1000;

export function link(path, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value));
  return given.size ? `${path}?${given}` : path;
}

/** JSON, with integers too long for a double kept digit for digit. */
export function parse(text) {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_, value, written) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) && written
      ? JSON.rawJSON(written.source)
      : value,
  );
}

export async function call(method, path, body, options = {}) {
  if (body && !(body instanceof FormData)) {
    options = { ...options, headers: { "content-type": "application/json" } };
    body = JSON.stringify(body);
  }
  let reply, text;
  try {
    reply = await fetch(`/api${path}`, { method, body, ...options });
    text = await reply.text();
  } catch {
    throw new Refused(0, { error: "the server cannot be reached: try again" });
  }
  clockAhead = Date.parse(reply.headers.get("date")) - Date.now() || 0;
  if (reply.ok) return text ? parse(text) : null;
  if (reply.status === 401)
    throw new Refused(401, { error: "your login has ended: reload to log in again" });
  const isOurs = reply.headers.get("content-type")?.includes("json");
  throw new Refused(
    reply.status,
    isOurs ? parse(text) : { error: `the server answered ${reply.status}` },
  );
}
