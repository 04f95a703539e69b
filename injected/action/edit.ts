// Focus, and the edits that no key or click can make.
import { isInputOrTextArea } from "../dom/controls.js";
import { resolveId } from "../dom/ids.js";
import { contains, focusedElement } from "../dom/tree.js";

const dispatched = new WeakSet<Event>();
let inserting = false;

/** Whether an `execCommand` under way is ours. Its events look just like those of the page's own. */
export const isInserting = (): boolean => inserting;

/** Whether the user or the driver caused the event, rather than the page. */
export const isUserEvent = (event: Event): boolean => event.isTrusted || dispatched.has(event);

export function dispatchEditEvents(control: Element): void {
  for (const type of ["input", "change"]) {
    const event = new Event(type, { bubbles: true, composed: type === "input" });
    dispatched.add(event);
    control.dispatchEvent(event);
  }
}

const hasFocus = (node: unknown): boolean => node instanceof Element && contains(node, focusedElement());

/** Focuses a field and selects its value. Returns whether the focus stayed there. */
export function focus(id: number): boolean {
  const element = resolveId(id);
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return false;
  element.focus({ preventScroll: true });
  if (!hasFocus(element)) return false;
  if (isInputOrTextArea(element)) element.select();
  return true;
}

/**
 * Types over the selection of a field that has the focus. The browser's own input goes wherever the
 * focus is by then, which another frame can change; a secret must stay in this document.
 */
export function insertText(id: number, text: string): boolean {
  if (!hasFocus(resolveId(id))) return false;
  inserting = true;
  const done = document.execCommand("insertText", false, text);
  inserting = false;
  return done;
}

/** Replaces a field's value in one step. Returns whether it took the focus. */
export function fill(id: number, text: string): boolean {
  if (!focus(id)) return false;
  insertText(id, text);
  return true;
}

/** Sets a date, colour or range input, unless the browser would not take the value as it is. */
export function setValue(id: number, value: string): boolean {
  const input = resolveId(id);
  if (!(input instanceof HTMLInputElement)) return false;
  const copy = input.cloneNode() as HTMLInputElement;
  copy.value = value;
  const same =
    input.type === "range"
      ? value !== "" && copy.valueAsNumber === Number(value)
      : copy.value !== "" || value === "";
  if (!same || (input.type === "color" && copy.value !== value.toLowerCase())) return false;
  input.focus({ preventScroll: true });
  input.value = value;
  dispatchEditEvents(input);
  return true;
}

/** Selects exactly the options at these indexes. */
export function selectOptions(id: number, indexes: number[]): boolean {
  const select = resolveId(id);
  if (!(select instanceof HTMLSelectElement)) return false;
  select.focus({ preventScroll: true });
  for (const option of select.options) option.selected = indexes.includes(option.index);
  dispatchEditEvents(select);
  return true;
}

/** The start of what is selected in the focused field or editor. */
export function selectionText(): string {
  const field = focusedElement();
  const text = isInputOrTextArea(field)
    ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0)
    : String(getSelection());
  return text.slice(0, 500);
}

/** Returns whether the editor still had the focus. */
export function caretToEnd(id: number): boolean {
  if (!hasFocus(resolveId(id))) return false;
  getSelection()?.modify("move", "forward", "documentboundary");
  return true;
}
