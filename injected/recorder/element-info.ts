// Describes elements and form fields for the recorder.
import type { ElementInfo } from "../../lib/generated/events.js";
import type { Element as ElementFacts } from "../../lib/generated/facts.js";
import type { FieldHints } from "../../lib/generated/page.js";
import type { FormField } from "../../lib/generated/watch.js";
import { isFormControl, MAX_VALUE } from "../dom/controls.js";
import { ancestors, attrOf, matches, tagOf, textOf } from "../dom/tree.js";
import { addLabels, fieldOf } from "../snapshot/element.js";
import { masks } from "./channel.js";
import { selectorOf } from "./selector.js";

/** Longer text is left out rather than cut, since a cut could split a secret before it is redacted. */
const MAX_TEXT = 2000;
const MAX_CAPTION = 40;
/** Elements whose text is user input, or is not text that a replay can find. */
const NOT_TEXT = "textarea, select, script, style, [contenteditable]";

function line(text: string | null | undefined, max = MAX_TEXT): string {
  return text && text.length <= max * 10 ? ifShort(text.replaceAll(/\s+/g, " ").trim(), max) : "";
}

const ifShort = (text: string, max: number): string => (text.length <= max ? text : "");

const isMasked = (element: Element): boolean => [...ancestors(element)].some((at) => matches(at, masks()));

function textIn(element: Element): string {
  const withheld = `${NOT_TEXT},${masks()}`;
  const inner = Element.prototype.querySelector.call(element, withheld);
  return inner || [...ancestors(element)].some((at) => matches(at, withheld)) ? "" : line(textOf(element));
}

function labelOf(element: Element): string {
  // A label's text takes in the options of a list inside it.
  const around = element instanceof HTMLSelectElement ? element.closest("label") : null;
  const beside = [...(around?.childNodes ?? [])].filter((node) => !node.contains(element));
  if (around) return line(beside.map(textOf).join(" ")) || line(attrOf(element, "aria-label"));
  const facts: ElementFacts = { tag: tagOf(element), display: "inline" };
  addLabels(facts, element);
  return (
    line(facts.nameSources?.labels?.map(([, text]) => text).join(" ")) || line(attrOf(element, "aria-label"))
  );
}

/** The short text just before a field, which is its label to a person though not in the markup. */
function captionOf(element: Element): string {
  for (const at of [...ancestors(element)].slice(0, 3)) {
    for (let node = at.previousSibling; node; node = node.previousSibling) {
      if (node instanceof Element && (isFormControl(node) || node.querySelector(`input, ${NOT_TEXT}`)))
        return "";
      if (node.nodeType !== Node.COMMENT_NODE && textOf(node)?.trim()) return line(textOf(node), MAX_CAPTION);
    }
  }
  return "";
}

export function elementInfo(element: Element, selector = selectorOf(element)): ElementInfo {
  const isButton = matches(element, "input:is([type=submit], [type=button], [type=reset])");
  const names = [isButton ? "value" : "placeholder", "title", "alt", "name"].map((name) =>
    attrOf(element, name),
  );
  const image = Element.prototype.querySelector.call(element, "img[alt]")?.getAttribute("alt");
  const label = isMasked(element) ? "" : labelOf(element) || line([...names, image].find(Boolean));
  return { selector, text: textIn(element), label };
}

export function formField(field: Element, value = "", unknown = false): FormField {
  const name = attrOf(field, "name") ?? "";
  return {
    name,
    value: value.slice(0, MAX_VALUE),
    hints: hintsOf(field),
    masked: unknown || isMasked(field),
  };
}

function hintsOf(field: Element): FieldHints {
  const facts = isFormControl(field) && !(field instanceof HTMLSelectElement) ? fieldOf(field, 0) : undefined;
  return {
    role: "textbox",
    name: labelOf(field) || (facts?.kind === "hidden" ? "" : captionOf(field)),
    inputType: facts?.password ? "password" : (facts?.kind ?? tagOf(field)),
    autocomplete: attrOf(field, "autocomplete") ?? "",
    attributes: ["name", "id", "aria-label", "placeholder"].flatMap((name) => attrOf(field, name) ?? []),
    host: URL.parse(origin)?.hostname ?? location.hostname,
  };
}
