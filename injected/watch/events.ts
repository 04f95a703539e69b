// Reports the clicks, edits and submits that a user or a driver causes. The page's own events are ignored.
import type { WalkOptions } from "../../lib/generated/facts.js";
import { attrOf, focusedElement, lineage, matches } from "../dom.js";
import { isGenuine, isInserting } from "../edit.js";
import { isFormControl } from "../element.js";
import { idOf } from "../registry.js";
import { listening } from "../survey.js";
import { walk } from "../walk.js";
import { report, watchers } from "./channel.js";
import { selectorOf } from "./selector.js";
import { fieldReport, isEditor, MAX_VALUE, targetOf } from "./target.js";
import { isScanned, stopObserving } from "./text.js";

const MAX_FIELDS = 1000;
const CONTROL =
  "a[href], button, input, select, textarea, label, summary, [contenteditable], [onclick], [role=button], " +
  "[role=link], [role=tab], [role=option], [role^=menuitem], [role=checkbox], [role=radio], [role=switch]";
/** A replay cannot fill these, so their click is their only step. */
const NOT_FILLED = "input:is([type=checkbox], [type=radio], [type=file])";
const elementsOf = Object.getOwnPropertyDescriptor(HTMLFormElement.prototype, "elements")
  ?.get as () => Element[];

/** The control that the last click's label will pass it on to. */
let relayed: { control: Element | null; at: number } | undefined;
/** The text that the browser said it was about to insert. `execCommand` never says so. */
let announced: string | undefined;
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
  if (!source || (relayed?.control === source && event.timeStamp - relayed.at < 50)) return;
  const above = [...lineage(source)];
  const label = above.find((at) => at instanceof HTMLLabelElement);
  relayed = label && label.control !== source ? { control: label.control, at: event.timeStamp } : undefined;
  const control =
    above.find((at) => matches(at, CONTROL)) ?? above.slice(0, 3).find((at) => listening.has(at));
  report({ kind: "clicked", target: targetOf(control ?? source) });
}

/** A rich editor may cancel this event and draw the text itself, so that no `input` follows. */
function onBeforeInput(event: InputEvent): void {
  if (!event.isTrusted) return;
  const isBreak = event.inputType === "insertParagraph" || event.inputType === "insertLineBreak";
  announced = isBreak ? "\n" : (event.data ?? event.dataTransfer?.getData("text/plain") ?? "");
  const field = editedBy(event);
  if (!field || !isEditor(field)) return;
  reportEdit(field, announced);
  announced = undefined;
}

function onInput(event: Event): void {
  if (!isGenuine(event)) return;
  const inserted = announced;
  announced = undefined;
  if (event instanceof InputEvent && event.inputType && inserted === undefined && !isInserting()) return;
  const field = editedBy(event);
  if (field && !matches(field, NOT_FILLED)) reportEdit(field, inserted ?? "");
}

function editedBy(event: Event): Element | undefined {
  const source = sourceOf(event);
  // Seen from outside a closed shadow root, the event comes from its host.
  return source && !isFormControl(source) && !isEditor(source) ? (focusedElement() ?? source) : source;
}

function reportEdit(field: Element, inserted: string): void {
  const editor = isEditor(field);
  report({
    kind: "edited",
    id: idOf(field),
    target: targetOf(field),
    field: isFormControl(field) ? fieldReport(field, field.value) : fieldReport(field, "", !editor),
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
  Array.from(elementsOf.call(form)).slice(0, MAX_FIELDS);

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
    fields: controls.flatMap((control) => valuesOf(control).map((value) => fieldReport(control, value))),
  });
}

/** Every submission raises this, also that of `form.submit()`, once the page's submit handlers have had their say. */
function onFormData(event: Event): void {
  if (!event.isTrusted || !lastSubmit) return;
  const { event: submit, values } = lastSubmit;
  const sent = controlsOf(event.target).flatMap(valuesOf);
  if (!submit.defaultPrevented && sent.every((value) => values.has(value))) return;
  lastSubmit = undefined;
  report({ kind: "submitChanged" });
}

/** A page that leaves before it was scanned would be gone by the time that Rust asked. */
function onLeave(event: Event): void {
  const [options] = watchers.values();
  if (event.isTrusted && options && !isScanned() && location.protocol !== "about:")
    report({ kind: "leaving", facts: walk(options) });
}

const LISTENERS: Record<string, { listener(event: Event): unknown }["listener"]> = {
  click: onClick,
  beforeinput: onBeforeInput,
  input: onInput,
  keydown: sourceOf,
  submit: onSubmit,
  formdata: onFormData,
  ...(window === top && { beforeunload: onLeave }),
};

/** Runs before the page's scripts, so that none can stop an event short of it, and again after `document.open`. */
export function watch(binding: string, scan: WalkOptions): void {
  watchers.set(binding, scan);
  for (const [type, listener] of Object.entries(LISTENERS)) addEventListener(type, listener, true);
}

/** With a listener for it, every navigation has to ask this process first. */
export const scanned = (): void => removeEventListener("beforeunload", onLeave, true);

export function unwatch(binding: string): void {
  watchers.delete(binding);
  if (watchers.size > 0) return;
  stopObserving();
  for (const [type, listener] of Object.entries(LISTENERS)) removeEventListener(type, listener, true);
}
