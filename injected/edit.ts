// Focus, and the edits that no key or click can make.
import { focusedElement, holds } from "./dom.js";
import { placeOf } from "./registry.js";

const ours = new WeakSet<Event>();
let inserting = false;

/** Whether an `execCommand` under way is ours. Its events look just like those of the page's own. */
export const isInserting = (): boolean => inserting;

/** Whether the user or the driver caused the event, rather than the page. */
export const isGenuine = (event: Event): boolean => event.isTrusted || ours.has(event);

export function announceEdit(control: Element): void {
  for (const type of ["input", "change"]) {
    const event = new Event(type, { bubbles: true, composed: type === "input" });
    ours.add(event);
    control.dispatchEvent(event);
  }
}

/** Focuses a field and selects what it holds. Says whether the focus stayed there. */
export function focus(id: number): boolean {
  const element = placeOf(id);
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return false;
  element.focus({ preventScroll: true });
  if (!holds(element, focusedElement())) return false;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) element.select();
  return true;
}

/**
 * Types over the selection of a field that has the focus. The browser's own input goes wherever the
 * focus is by then, which another frame can change; a secret must stay in this document.
 */
export function insertHere(id: number, text: string): boolean {
  const element = placeOf(id);
  if (!(element instanceof Element) || !holds(element, focusedElement())) return false;
  inserting = true;
  const done = document.execCommand("insertText", false, text);
  inserting = false;
  return done;
}

/** Replaces what a field holds in one step. Says whether it took the focus. */
export function fillHere(id: number, text: string): boolean {
  if (!focus(id)) return false;
  insertHere(id, text);
  return true;
}

/** Sets a date, colour or range input, unless the browser would not take the value as it is. */
export function setValue(id: number, value: string): boolean {
  const input = placeOf(id);
  if (!(input instanceof HTMLInputElement)) return false;
  const trial = input.cloneNode() as HTMLInputElement;
  trial.value = value;
  const same =
    input.type === "range"
      ? value !== "" && trial.valueAsNumber === Number(value)
      : trial.value !== "" || value === "";
  if (!same || (input.type === "color" && trial.value !== value.toLowerCase())) return false;
  input.focus({ preventScroll: true });
  input.value = value;
  announceEdit(input);
  return true;
}

/** Selects exactly the options at these indexes. */
export function choose(id: number, indexes: number[]): boolean {
  const select = placeOf(id);
  if (!(select instanceof HTMLSelectElement)) return false;
  select.focus({ preventScroll: true });
  for (const option of select.options) option.selected = indexes.includes(option.index);
  announceEdit(select);
  return true;
}

/** The start of what is selected in the focused field or editor. */
export function selection(): string {
  const field = focusedElement();
  const text =
    field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement
      ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0)
      : String(getSelection());
  return text.slice(0, 500);
}

/** Says whether the editor still had the focus. */
export function caretToEnd(id: number): boolean {
  const editor = placeOf(id);
  if (!(editor instanceof Element) || !holds(editor, focusedElement())) return false;
  getSelection()?.modify("move", "forward", "documentboundary");
  return true;
}
