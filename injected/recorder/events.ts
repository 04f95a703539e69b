// Reports the clicks, edits and submits that a user or a driver causes. The page's own events are ignored.
import type { WalkOptions } from "../../lib/generated/facts.js";
import { isInserting, isUserEvent } from "../action/edit.js";
import { CLICKED_INPUTS, CONTROLS, isEditor, isFormControl, MAX_VALUE } from "../dom/controls.js";
import { hasListener } from "../dom/discovery.js";
import { editorOfInput } from "../dom/editors.js";
import { idOf } from "../dom/ids.js";
import { ancestors, attrOf, focusedElement, getter, matches } from "../dom/tree.js";
import { walk } from "../snapshot/walk.js";
import { recorders, report } from "./channel.js";
import { elementInfo, formField } from "./element-info.js";
import { selectorOf } from "./selector.js";
import { isScanned, stopObserving } from "./text-changes.js";

const MAX_FIELDS = 1000;
const CLICK_TARGETS =
  `${CONTROLS}, label, [contenteditable], [onclick], [role=tab], [role=option], [role^=menuitem], ` +
  "[role=checkbox], [role=radio], [role=switch]";
const elementsOf = getter(HTMLFormElement.prototype, "elements");

/** The control to which a label will forward the last click. */
let forwardedClick: { control: Element | null; at: number } | undefined;
/** The text of the last `beforeinput` event. `execCommand` fires none. */
let pendingText: string | undefined;
/** The text of a paste that has been reported. If the page leaves it to the browser, `beforeinput` repeats it. */
let lastPaste: { event: Event; text: string } | undefined;
/** The latest submit, and the values that were reported with it. */
let lastSubmit: { event: Event; values: Set<string> } | undefined;

/** Submits do not leave their shadow root, and a click or a key always comes before one. */
function sourceOf(event: Event): Element | undefined {
  const path = event.composedPath();
  for (const root of path.filter((node) => node instanceof ShadowRoot)) {
    root.addEventListener("submit", onSubmit, true);
    root.addEventListener("formdata", onFormData, true);
  }
  return path.find((node) => node instanceof Element);
}

function onClick(event: MouseEvent): void {
  const source = event.isTrusted && event.detail < 2 && sourceOf(event);
  if (!source || (forwardedClick?.control === source && event.timeStamp - forwardedClick.at < 50)) return;
  const above = [...ancestors(source)];
  const label = above.find((at) => at instanceof HTMLLabelElement);
  forwardedClick =
    label && label.control !== source ? { control: label.control, at: event.timeStamp } : undefined;
  const control =
    above.find((at) => matches(at, CLICK_TARGETS)) ?? above.slice(0, 3).find((at) => hasListener.has(at));
  report({ kind: "clicked", target: elementInfo(control ?? source) });
}

/** An editable region, or the input of an editor that draws its own text. */
const takesEditorInput = (field: Element): boolean => isEditor(field) || editorOfInput(field) !== undefined;

/** An editor that takes a paste itself gets no `beforeinput` or `input` for it. */
function onPaste(event: ClipboardEvent): void {
  const field = isUserEvent(event) && editedBy(event);
  const text = event.clipboardData?.getData("text/plain");
  if (!field || !text || !takesEditorInput(field)) return;
  lastPaste = { event, text };
  reportEdit(field, text);
}

/** A rich editor may cancel this event and draw the text itself, so that no `input` follows. */
function onBeforeInput(event: InputEvent): void {
  if (!event.isTrusted) return;
  const isBreak = event.inputType === "insertParagraph" || event.inputType === "insertLineBreak";
  pendingText = isBreak ? "\n" : (event.data ?? event.dataTransfer?.getData("text/plain") ?? "");
  const field = editedBy(event);
  if (!field || !takesEditorInput(field)) return;
  if (lastPaste?.event.defaultPrevented !== false || lastPaste.text !== pendingText)
    reportEdit(field, pendingText);
  pendingText = lastPaste = undefined;
}

function onInput(event: Event): void {
  if (!isUserEvent(event)) return;
  const inserted = pendingText;
  pendingText = undefined;
  if (event instanceof InputEvent && event.inputType && inserted === undefined && !isInserting()) return;
  const field = editedBy(event);
  // A replay cannot fill a checkbox, radio or file input, so its click is its only step.
  if (field && !matches(field, CLICKED_INPUTS)) reportEdit(field, inserted ?? "");
}

function editedBy(event: Event): Element | undefined {
  const source = sourceOf(event);
  // Seen from outside a closed shadow root, the event comes from its host.
  return source && !isFormControl(source) && !isEditor(source) ? (focusedElement() ?? source) : source;
}

function reportEdit(field: Element, inserted: string): void {
  const editor = takesEditorInput(field);
  report({
    kind: "edited",
    id: idOf(field),
    target: elementInfo(field),
    field: isFormControl(field) && !editor ? formField(field, field.value) : formField(field, "", !editor),
    inserted: inserted.slice(0, MAX_VALUE),
    editor,
  });
}

function valuesOf(control: Element): string[] {
  const unsent =
    ":disabled, :not([name]), [type=file], [type=submit], [type=button], [type=reset], [type=image]";
  if (
    !isFormControl(control) ||
    matches(control, `${unsent}, :is([type=checkbox], [type=radio]):not(:checked)`)
  )
    return [];
  return control instanceof HTMLSelectElement
    ? Array.from(control.selectedOptions, ({ value }) => value)
    : [control.value];
}

const controlsOf = (form: EventTarget | null): Element[] =>
  Array.from(elementsOf(form as HTMLFormElement)).slice(0, MAX_FIELDS);

function onSubmit(event: Event): void {
  const form = event.target;
  if (!event.isTrusted || event === lastSubmit?.event || !(form instanceof HTMLFormElement)) return;
  const controls = controlsOf(form);
  lastSubmit = { event, values: new Set(controls.flatMap(valuesOf)) };
  const { submitter } = event as SubmitEvent;
  const setting = (name: string): string =>
    (submitter && attrOf(submitter, `form${name}`)) ?? attrOf(form, name) ?? "";
  const method = setting("method").toUpperCase();
  if (method === "DIALOG") return;
  report({
    kind: "submitted",
    selector: selectorOf(form),
    method: method === "POST" ? method : "GET",
    action: (setting("action") && URL.parse(setting("action"), document.baseURI)?.href) || location.href,
    fields: controls.flatMap((control) => valuesOf(control).map((value) => formField(control, value))),
  });
}

/** Fires for every submission, including `form.submit()`, after the page's submit handlers have run. */
function onFormData(event: Event): void {
  if (!event.isTrusted || !lastSubmit) return;
  const { event: submit, values } = lastSubmit;
  const sent = controlsOf(event.target).flatMap(valuesOf);
  if (!submit.defaultPrevented && sent.every((value) => values.has(value))) return;
  lastSubmit = undefined;
  report({ kind: "submitChanged" });
}

/** Scans a page that unloads before its first scan, since it would be gone when Rust asked. */
function onLeave(event: Event): void {
  const [options] = recorders.values();
  if (event.isTrusted && options && !isScanned() && location.protocol !== "about:")
    report({ kind: "leaving", facts: walk(options) });
}

const LISTENERS: Record<string, { listener(event: Event): unknown }["listener"]> = {
  click: onClick,
  beforeinput: onBeforeInput,
  input: onInput,
  paste: onPaste,
  keydown: sourceOf,
  submit: onSubmit,
  formdata: onFormData,
  ...(window === top && { beforeunload: onLeave }),
};

/** Runs before the page's scripts, so that none can stop an event before us, and again after `document.open`. */
export function startRecording(binding: string, scan: WalkOptions): void {
  recorders.set(binding, scan);
  for (const [type, listener] of Object.entries(LISTENERS)) addEventListener(type, listener, true);
}

/** While there is a `beforeunload` listener, every navigation has to wait for this renderer. */
export const markScanned = (): void => removeEventListener("beforeunload", onLeave, true);

export function stopRecording(binding: string): void {
  recorders.delete(binding);
  if (recorders.size > 0) return;
  stopObserving();
  for (const [type, listener] of Object.entries(LISTENERS)) removeEventListener(type, listener, true);
}
