// Focus, and the edits that no key or click can make.
import { isInputOrTextArea } from "../dom/controls.js";
import { inputOfEditor } from "../dom/editors.js";
import { resolveId } from "../dom/ids.js";
import { nextFrame } from "../dom/timers.js";
import { contains, focusedElement } from "../dom/tree.js";

const dispatched = new WeakSet<Event>();
let inserting = false;
/** The input whose value was last selected, to be typed over. */
let selected: WeakRef<Element> | undefined;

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
  ((inputOfEditor(element) as HTMLElement | undefined) ?? element).focus({ preventScroll: true });
  if (!hasFocus(element)) return false;
  if (isInputOrTextArea(element)) selectValue(element);
  return true;
}

function selectValue(field: HTMLInputElement | HTMLTextAreaElement): void {
  field.select();
  selected = new WeakRef(field);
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

/**
 * Offers the text to a focused editor as a paste, without touching the clipboard. Returns whether the page
 * took it, or null if the editor has lost the focus.
 */
export function paste(id: number, text: string): boolean | null {
  const focused = focusedElement();
  if (!focused || !hasFocus(resolveId(id))) return null;
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  dispatched.add(event);
  return !focused.dispatchEvent(event);
}

/**
 * Waits a frame, and then while the focus is in an input that is full. Returns false if it stays there.
 * With `replace`, the value of an input that the focus has moved to is selected.
 */
export async function waitForRoom(timeoutMs: number, replace: boolean): Promise<boolean> {
  const until = performance.now() + timeoutMs;
  do {
    await nextFrame();
    const box = focusedElement();
    if (!(box instanceof HTMLInputElement)) return true;
    if (replace && box !== selected?.deref()) selectValue(box);
    if (box.maxLength < 0 || box.value.length < box.maxLength || box.selectionStart !== box.selectionEnd)
      return true;
  } while (performance.now() < until);
  return false;
}

/** A detached copy of the input with this value, unless the browser would not take the value as it is. */
function copyWith(input: HTMLInputElement, value: string): HTMLInputElement | undefined {
  const copy = input.cloneNode() as HTMLInputElement;
  copy.value = value;
  const same =
    input.type === "range"
      ? value !== "" && copy.valueAsNumber === Number(value)
      : copy.value !== "" || value === "";
  return same && (input.type !== "color" || copy.value === value.toLowerCase()) ? copy : undefined;
}

/** Sets a date, colour or range input, unless the browser would not take the value as it is. */
export function setValue(id: number, value: string): boolean {
  const input = resolveId(id);
  if (!(input instanceof HTMLInputElement) || !copyWith(input, value)) return false;
  input.focus({ preventScroll: true });
  input.value = value;
  dispatchEditEvents(input);
  return true;
}

/** The value of a range input that is one arrow key short of `value`. Null if it cannot take `value`. */
export function stepBefore(id: number, value: string): string | null {
  const input = resolveId(id);
  if (!(input instanceof HTMLInputElement)) return null;
  const copy = copyWith(input, value);
  if (copy && copy.step.toLowerCase() !== "any")
    copy.stepUp(Math.sign(input.valueAsNumber - copy.valueAsNumber));
  return copy?.value ?? null;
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
