import { el } from "./dom.js";

// On a Mac, Alt types characters.
const IS_MAC = /Mac|iP/.test(navigator.platform);

/** A command's key as people read it. */
export const chord = (key) => `${IS_MAC ? "Ctrl" : "Alt"}+${key.toUpperCase()}`;

export const kbd = (text) => el("kbd", {}, text);

export const UNDO = IS_MAC ? "⌘Z" : "Ctrl+Z";

/** The letter or digit of a key, on any keyboard layout. */
function letterOf(event) {
  if (/^[a-z\d]$/i.test(event.key)) return event.key.toLowerCase();
  return /^(?:Key|Digit)(.)$/.exec(event.code)?.[1].toLowerCase() ?? event.key;
}

/**
 * A key press as {command} with Alt, as {undo}, or as {key, letter} with no modifier but Shift.
 * AltGr, which types characters, counts as none.
 */
export function readKey(event) {
  const { altKey, ctrlKey, metaKey } = event;
  if (event.isComposing) return {};
  if (IS_MAC ? ctrlKey && !metaKey : altKey && !ctrlKey) return { command: letterOf(event) };
  if (metaKey || (ctrlKey && !altKey)) return { undo: letterOf(event) === "z" && !event.shiftKey };
  return { key: event.key, letter: letterOf(event), shift: event.shiftKey };
}
