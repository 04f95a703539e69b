// Facts about one element that bear on what it is and what it is called.
import type { SelectOption, Element as ElementFacts, Field } from "../lib/generated/facts.js";
import { attrOf, matches, setOf, shadowOf, tagOf, textOf } from "./dom.js";
import { idOf } from "./registry.js";

/** The bits of `ElementFlags` in `crates/page/src/facts/mod.rs`. */
export const Flag = {
  clickListener: 1,
  pointerCursor: 1 << 1,
  focused: 1 << 2,
  disabled: 1 << 3,
  editable: 1 << 4,
  masked: 1 << 5,
  onTop: 1 << 6,
  covered: 1 << 7,
  modal: 1 << 8,
  repeated: 1 << 9,
  invisible: 1 << 10,
  selected: 1 << 15,
} as const;

const MAX_ATTRIBUTE = 2000;
const MAX_VALUE = 100_000;
const MAX_OPTIONS = 10_000;

const TELLING = setOf(
  "role title alt placeholder tabindex contenteditable draggable colspan rowspan readonly required " +
    "min max step maxlength multiple open inert hidden controls start download data-placeholder",
);
const TELLING_IN_FIELDS = setOf("id name type autocomplete");
const IN_MARKUP = setOf("id class role itemprop href src start colspan rowspan aria-busy");
const SUGGESTS = /autocomplete|typeahead|suggest|\btt-input/i;
const ADDRESSES = setOf("href src");
const { getAttributeNames } = Element.prototype;

export type FormControl = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

export const isFieldTag = (tag: string): boolean => tag === "input" || tag === "textarea" || tag === "select";

export const isFormControl = (node: Node): node is FormControl =>
  node instanceof HTMLInputElement ||
  node instanceof HTMLTextAreaElement ||
  node instanceof HTMLSelectElement;

const absolute = (address: string): string => URL.parse(address, document.baseURI)?.href ?? "";

export function attrsOf(element: Element, tag: string, allElements: boolean): [string, string][] | undefined {
  let attrs: [string, string][] | undefined;
  const names = getAttributeNames.call(element);
  const field = isFieldTag(tag) || names.includes("contenteditable");
  for (const name of names) {
    const wanted = allElements
      ? IN_MARKUP.has(name) || (field && (TELLING.has(name) || TELLING_IN_FIELDS.has(name)))
      : TELLING.has(name) || name.startsWith("aria-") || (field && TELLING_IN_FIELDS.has(name));
    if (!wanted) continue;
    const value = attrOf(element, name) ?? "";
    (attrs ??= []).push([
      name,
      (allElements && ADDRESSES.has(name) ? absolute(value) : value).slice(0, MAX_ATTRIBUTE),
    ]);
  }
  if (allElements && element instanceof HTMLImageElement && !names.includes("src") && element.currentSrc) {
    (attrs ??= []).push(["src", element.currentSrc.slice(0, MAX_ATTRIBUTE)]);
  }
  return attrs;
}

/** What the head says of the document, as `meta` attributes for its root element. */
export function descriptions(): [string, string][] {
  const tags = document.querySelectorAll(
    "meta:is([name$=description i], [property$=description i], [name$=title i], [property$=title i])",
  );
  return Array.from(tags, (tag) => ["meta", (attrOf(tag, "content") ?? "").slice(0, MAX_ATTRIBUTE)]);
}

/** A link's address, or nothing for one that cannot leave the document's origin. */
export function hrefOf(href: string, baseIsOwn: boolean): string {
  return baseIsOwn && !/:|^[\0- ]*[/\\]\s*[/\\]/.test(href) ? "" : absolute(href).slice(0, MAX_ATTRIBUTE);
}

const passwords = new WeakSet<Element>();

function optionsOf(select: HTMLSelectElement): SelectOption[] {
  const choices: SelectOption[] = [];
  for (const option of select.options) {
    if (choices.length === MAX_OPTIONS) break;
    const { index, label, value, selected } = option;
    if (!selected && (option.hidden || option.style.display === "none")) continue;
    choices.push({
      index,
      label: label || option.text,
      value,
      selected,
      disabled: option.matches(":disabled"),
    });
  }
  return choices;
}

export function fieldOf(control: FormControl, textStyle: number): Field {
  const field: Field = { kind: control.localName, value: control.value.slice(0, MAX_VALUE), textStyle };
  if (control instanceof HTMLSelectElement) field.options = optionsOf(control);
  else if (control instanceof HTMLInputElement) {
    field.kind = control.type;
    if (control.type === "checkbox" || control.type === "radio") {
      field.checked = control.checked;
      field.mixed = control.indeterminate;
    } else if (control.type === "file") {
      field.value = [...(control.files ?? [])].map((file) => file.name).join(", ");
    } else if (getComputedStyle(control).getPropertyValue("-webkit-text-security") !== "none") {
      passwords.add(control);
    }
    if (SUGGESTS.test(control.className)) field.suggests = true;
    if (control.type === "password") passwords.add(control);
    if (passwords.has(control)) field.password = true;
  }
  if (control.matches(":user-invalid")) field.invalid = control.validationMessage;
  return field;
}

/** The elements that name this one, by `aria-labelledby` or as its labels. */
function labelsOf(element: Element): readonly Element[] {
  if (attrOf(element, "aria-labelledby") !== null) {
    const named = element.ariaLabelledByElements ?? [];
    if (named.length > 0) return named;
  }
  return isFormControl(element) || element instanceof HTMLButtonElement ? [...(element.labels ?? [])] : [];
}

export function addLabels(facts: ElementFacts, element: Element): void {
  const labels = labelsOf(element).map((label): [number, string] => {
    const text = label instanceof HTMLElement ? label.innerText : textOf(label);
    return [idOf(label), (text || attrOf(label, "aria-label") || "").slice(0, 500)];
  });
  if (labels.length > 0) (facts.nameSources ??= {}).labels = labels;
}

const fileName = (address: string | null | undefined): string | undefined =>
  address?.startsWith("data:") ? undefined : address?.split("?")[0]?.match(/([^/#]+?)(\.\w+)?\/?$/)?.[1];

function cluesIn(element: Element): (string | null | undefined)[] {
  const style = getComputedStyle(element);
  const drawn = ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo).content);
  const pictures = [style.content, style.backgroundImage, style.maskImage, ...drawn];
  return [
    tagOf(element) === "title" ? textOf(element) : null,
    ...drawn.map((content) => /^"(.+)"$/.exec(content)?.[1]),
    ...["data-icon", "data-testid", "data-action", "data-tooltip", "data-color", "name", "id", "class"].map(
      (name) => attrOf(element, name),
    ),
    ...["src", "href", "xlink:href"].map((name) => fileName(attrOf(element, name))),
    ...pictures.map((picture) => fileName(/url\("(.*?)"\)/.exec(picture)?.[1])),
  ];
}

/** Gathers whatever may tell a control with no text from its neighbours. */
export function addHints(facts: ElementFacts, element: Element): void {
  const inner = (shadowOf(element) ?? element).querySelectorAll("svg, use, title, img, i, span, [class]");
  const clues = [element, ...Array.prototype.slice.call(inner, 0, 3)].flatMap(cluesIn);
  const hints = clues.flatMap((clue) => (clue ? [clue.slice(0, 200)] : []));
  if (hints.length > 0) (facts.nameSources ??= {}).hints = hints;
}

/** The checkbox, radio or file input that has no box of its own, so that only this label shows it. */
export function undrawnControlOf(label: HTMLLabelElement): HTMLInputElement | undefined {
  const { control } = label;
  if (
    !(control instanceof HTMLInputElement) ||
    !matches(control, "[type=checkbox],[type=radio],[type=file]")
  ) {
    return undefined;
  }
  return control.checkVisibility({ visibilityProperty: true }) ? undefined : control;
}
