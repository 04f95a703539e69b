// An element's attributes, field state and sources for its accessible name.
import type { SelectOption, Element as ElementFacts, Field } from "../../lib/generated/facts.js";
import { CLICKED_INPUTS, type FormControl, isFieldTag, isFormControl, MAX_VALUE } from "../dom/controls.js";
import { idOf } from "../dom/ids.js";
import { attrOf, matches, setOf, shadowOf, tagOf, textOf } from "../dom/tree.js";
import { PSEUDOS } from "./generated-text.js";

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
  drawsText: 1 << 14,
  selected: 1 << 15,
} as const;

const MAX_ATTRIBUTE = 2000;
const MAX_OPTIONS = 10_000;

const ATTRIBUTES = setOf(
  "role title alt placeholder tabindex contenteditable draggable colspan rowspan readonly required " +
    "min max step maxlength multiple open inert hidden controls start download data-placeholder",
);
const FIELD_ATTRIBUTES = setOf("id name type autocomplete");
const MARKUP_ATTRIBUTES = setOf("id class role itemprop href src start colspan rowspan aria-busy");
const URL_ATTRIBUTES = setOf("href src");
const { getAttributeNames } = Element.prototype;

const absolute = (url: string): string => URL.parse(url, document.baseURI)?.href ?? "";

export function attrsOf(element: Element, tag: string, allElements: boolean): [string, string][] | undefined {
  let attrs: [string, string][] | undefined;
  const names = getAttributeNames.call(element);
  const field = isFieldTag(tag) || names.includes("contenteditable");
  for (const name of names) {
    const wanted = allElements
      ? MARKUP_ATTRIBUTES.has(name) || (field && (ATTRIBUTES.has(name) || FIELD_ATTRIBUTES.has(name)))
      : ATTRIBUTES.has(name) || name.startsWith("aria-") || (field && FIELD_ATTRIBUTES.has(name));
    if (!wanted) continue;
    const value = attrOf(element, name) ?? "";
    (attrs ??= []).push([
      name,
      (allElements && URL_ATTRIBUTES.has(name) ? absolute(value) : value).slice(0, MAX_ATTRIBUTE),
    ]);
  }
  if (allElements && element instanceof HTMLImageElement && !names.includes("src") && element.currentSrc) {
    (attrs ??= []).push(["src", element.currentSrc.slice(0, MAX_ATTRIBUTE)]);
  }
  return attrs;
}

/** The document's title and description tags, as `meta` attributes for its root element. */
export function metaDescriptions(): [string, string][] {
  const tags = document.querySelectorAll(
    "meta:is([name$=description i], [property$=description i], [name$=title i], [property$=title i])",
  );
  return Array.from(tags, (tag) => ["meta", (attrOf(tag, "content") ?? "").slice(0, MAX_ATTRIBUTE)]);
}

/** A link's URL, or an empty string if it cannot leave the document's origin. */
export function hrefOf(href: string, baseIsOwn: boolean): string {
  return baseIsOwn && !/:|^[\0- ]*[/\\]\s*[/\\]/.test(href) ? "" : absolute(href).slice(0, MAX_ATTRIBUTE);
}

const passwords = new WeakSet<Element>();

/** Past `limit`, only the options that are selected. */
export function optionsOf(select: HTMLSelectElement, limit = MAX_OPTIONS): SelectOption[] {
  const options: SelectOption[] = [];
  // An option's own `index` counts from the start each time.
  for (const [index, option] of [...select.options].entries()) {
    const { selected } = option;
    if (!selected && (options.length >= limit || option.hidden || option.style.display === "none")) continue;
    const { label, value } = option;
    options.push({
      index,
      label: label || option.text,
      value,
      selected,
      disabled: option.matches(":disabled"),
    });
  }
  return options;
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

const fileName = (url: string | null | undefined): string | undefined =>
  url?.startsWith("data:") ? undefined : url?.split("?")[0]?.match(/([^/#]+?)(\.\w+)?\/?$/)?.[1];

function hintsIn(element: Element): (string | null | undefined)[] {
  const style = getComputedStyle(element);
  const generated = PSEUDOS.map((pseudo) => getComputedStyle(element, pseudo).content);
  const images = [style.content, style.backgroundImage, style.maskImage, ...generated];
  return [
    tagOf(element) === "title" ? textOf(element) : null,
    ...generated.map((content) => /^"(.+)"$/.exec(content)?.[1]),
    ...["data-icon", "data-testid", "data-action", "data-tooltip", "data-color", "name", "id", "class"].map(
      (name) => attrOf(element, name),
    ),
    ...["src", "href", "xlink:href"].map((name) => fileName(attrOf(element, name))),
    ...images.map((image) => fileName(/url\("(.*?)"\)/.exec(image)?.[1])),
  ];
}

/** Collects hints for naming a control that has no text. */
export function addHints(facts: ElementFacts, element: Element): void {
  const inner = (shadowOf(element) ?? element).querySelectorAll("svg, use, title, img, i, span, [class]");
  const found = [element, ...Array.prototype.slice.call(inner, 0, 3)].flatMap(hintsIn);
  const hints = found.flatMap((hint) => (hint ? [hint.slice(0, 200)] : []));
  if (hints.length > 0) (facts.nameSources ??= {}).hints = hints;
}

/** The label's checkbox, radio or file input, if that is hidden and only the label shows. */
export function hiddenControlOf(label: HTMLLabelElement): HTMLInputElement | undefined {
  const { control } = label;
  if (!(control instanceof HTMLInputElement) || !matches(control, CLICKED_INPUTS)) return undefined;
  return control.checkVisibility({ visibilityProperty: true }) ? undefined : control;
}
