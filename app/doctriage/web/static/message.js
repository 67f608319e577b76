import { el, sentence } from "./dom.js";

/** Puts a sentence, and any buttons, into a line for messages. An error is shown as bad news. */
export function tell(line, news, ...buttons) {
  const text = news instanceof Error ? `${sentence(news.message)}.` : news;
  line.classList.toggle("bad", news instanceof Error);
  line.replaceChildren(...(text ? [el("span", {}, text), ...buttons.filter(Boolean)] : []));
}
