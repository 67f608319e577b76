import { el } from "../dom.js";
import { shown } from "./model.js";
import { isEdited } from "./remarks.js";

export const isNumeric = (field) => field.kind === "number" || field.kind === "integer";

/** The cell of each input, for the editor's one set of listeners. */
export const cellOfInput = new WeakMap();

/** Outside tables, text may run over several lines. */
export function inputFor(cell, label, isEditable) {
  const field = cell.node;
  const choices = field.kind === "boolean" ? ["true", "false"] : field.choices.map(shown);
  const properties = { ariaLabel: label, title: field.description, name: field.name };
  if (choices.length && isEditable) {
    cell.input = el(
      "select.value",
      properties,
      ["", ...choices].map((choice) => new Option(choice, choice)),
    );
  } else {
    const isLong = !field.table && (field.kind === "string" || field.kind === "any");
    const typing = { readOnly: !isEditable, autocomplete: "off", spellcheck: false, dir: "auto" };
    cell.input = el(isLong ? "textarea.value" : "input.value", {
      ...properties,
      ...typing,
      rows: 1,
    });
    if (cell.isDoubtful) cell.input.placeholder = "empty";
    if (field.kind === "date" && isEditable) cell.input.placeholder = "YYYY-MM-DD";
  }
  cell.input.classList.toggle("numeric", isNumeric(field));
  cellOfInput.set(cell.input, cell);
  showValue(cell);
  showState(cell);
  return cell.input;
}

export function showValue({ input, value }) {
  if (!input) return;
  const text = shown(value);
  // A value that is not among the choices is shown, so that it can be put right.
  if (input.options && ![...input.options].some((option) => option.value === text))
    input.add(new Option(text, text));
  input.value = text;
}

export function showState(cell) {
  if (!cell.input) return;
  cell.input.classList.toggle("doubtful", Boolean(cell.isDoubtful));
  (cell.field ?? cell.input).classList.toggle("current", Boolean(cell.isMarked));
  cell.input.classList.toggle("edited", isEdited(cell));
  cell.input.classList.toggle("wrong", Boolean(cell.fault));
  cell.input.ariaInvalid = Boolean(cell.fault);
}
