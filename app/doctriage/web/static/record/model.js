/**
 * A record as a tree of parts, in the shape of the task's form. A part is a cell, or has `members`,
 * or has `rows`. Cells keep their remarks and places when rows move.
 */

import { parse } from "../api.js";
import { sentence } from "../dom.js";

const ACRONYMS = /(?<!\S)(?:bic|iban|id|sku|url|vat|vin)(?!\S)/g;

export function build(node, value, parent = null) {
  const part = { node, parent };
  if (node.members) {
    const given = (key) => (value && Object.hasOwn(value, key) ? value[key] : null);
    part.members = new Map(
      Object.entries(node.members).map(([key, member]) => [key, build(member, given(key), part)]),
    );
  } else if (node.row) {
    part.rows = (Array.isArray(value) ? value : []).map((row) => build(node.row, row, part));
  } else {
    Object.assign(part, { value: value ?? null, notes: [], rivals: [] });
  }
  return part;
}

export const isCell = (part) => !part.members && !part.rows;

const childrenOf = (part) => part.rows ?? [...(part.members?.values() ?? [])];

const isEmpty = (part) =>
  isCell(part) ? !shown(part.value).trim() : childrenOf(part).every(isEmpty);

/** The cells and the tables of a part, without going into its tables. */
export const leavesOf = (part) => (part.members ? childrenOf(part).flatMap(leavesOf) : [part]);

export const columnsOf = (row) => leavesOf(row).filter(isCell);

export const cellsOf = (part) => (isCell(part) ? [part] : childrenOf(part).flatMap(cellsOf));

/** The rows that a part is in, the outermost first. */
export const rowsAround = (part) =>
  part.parent ? [...rowsAround(part.parent), ...(part.parent.rows ? [part] : [])] : [];

export const keyOf = (path) => JSON.stringify(path);

/** The data, less empty rows as on the server. `index` gets each part by the key of its path. */
export function dataOf(part, index = null, path = []) {
  index?.set(keyOf(path), part);
  const inner = (child, step) => dataOf(child, index, index && [...path, step]);
  if (part.rows) return part.rows.filter((row) => !isEmpty(row)).map(inner);
  if (part.members)
    return Object.fromEntries([...part.members].map(([key, member]) => [key, inner(member, key)]));
  return part.value;
}

export function indexOf(root) {
  const index = new Map();
  dataOf(root, index);
  return index;
}

/** A value as it stands in its field: 12.5 as 12.50. */
export function shown(value) {
  if (value === null || value === undefined) return "";
  if (typeof value === "number" && /\.\d$/.test(value)) return `${value}0`;
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

/** What was typed, as a value. The server reads numbers and dates, by the document's habits. */
export function written({ node: field, draft }, text) {
  const wasText = typeof (draft ?? "") === "string";
  if (field.kind === "any" && (!wasText || /^\s*[[{]/.test(text))) {
    try {
      return parse(text);
    } catch {
      return text;
    }
  }
  return field.choices.find((choice) => shown(choice) === text) ?? text;
}

/** A field's name for people, without the part that its table already says. */
export function labelOf(node, within = "") {
  const name = node.name.slice(within.length).replace(/^\./, "") || "value";
  return sentence(
    name
      .replace(/(?<=\p{Ll})\p{Lu}(?=\p{Ll})/gu, (capital) => ` ${capital.toLowerCase()}`)
      .replaceAll("_", " ")
      .replaceAll(".", " › ")
      .replace(ACRONYMS, (word) => word.toUpperCase()),
  );
}

export const valueAt = (data, path) => path.reduce((value, step) => value?.[step], data) ?? null;

/** Whether each table along a path is as long in one answer as in the other. */
export function haveSameRows(a, b, path) {
  const length = (data, n) => valueAt(data, path.slice(0, n))?.length;
  return path.every((step, n) => typeof step !== "number" || length(a, n) === length(b, n));
}
