import { clamp } from "./numbers.js";

/** Lets the border between the document and the form be dragged, and keeps it for the task. */
export function makeResizable(desk, divider) {
  const key = `side:${desk.dataset.task}`;
  const resize = () => {
    const share = localStorage.getItem(key);
    if (share) desk.style.setProperty("--side", `${100 * share}%`);
  };
  divider.onpointerdown = (event) => {
    event.preventDefault();
    divider.setPointerCapture(event.pointerId);
  };
  divider.onpointermove = (event) => {
    if (!divider.hasPointerCapture(event.pointerId)) return;
    localStorage.setItem(key, clamp(1 - event.clientX / innerWidth, 0.25, 0.8));
    resize();
  };
  resize();
}
