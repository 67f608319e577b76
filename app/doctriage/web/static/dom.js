/** An element. Children that are strings become text, so nothing from a document is ever markup. */
export function el(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  element.append(...children.flat().filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);

/** As `onmousedown`, leaves the cursor in the field that has it. */
export const keepFocus = (event) => event.preventDefault();

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
