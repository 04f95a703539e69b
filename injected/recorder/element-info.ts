// Describes elements and form fields for the recorder.
import type { ElementInfo } from "../../lib/generated/events.js";
import type { Element as ElementFacts } from "../../lib/generated/facts.js";
import type { FormField } from "../../lib/generated/observe.js";
import { isFormControl, isInputOrTextArea, MAX_VALUE } from "../dom/controls.js";
import { ancestors, attrOf, matches, tagOf, textOf } from "../dom/tree.js";
import { addLabels, attrsOf, fieldOf } from "../snapshot/element.js";
import { masks } from "./channel.js";
import { selectorOf } from "./selector.js";

/** Longer text is left out rather than cut, since a cut could split a secret before it is redacted. */
const MAX_TEXT = 2000;
/** Elements whose text is user input, or is not text that a replay can find. */
const NOT_TEXT = "textarea, select, script, style, [contenteditable]";

function line(text: string | null | undefined): string {
  const collapsed = text && text.length <= MAX_TEXT * 10 ? text.replaceAll(/\s+/g, " ").trim() : "";
  return collapsed.length <= MAX_TEXT ? collapsed : "";
}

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

/** The text just before a field, with no other field between them. */
function precedingText(element: Element): string {
  for (const at of [...ancestors(element)].slice(0, 3)) {
    for (let node = at.previousSibling; node; node = node.previousSibling) {
      if (node instanceof Element && (isFormControl(node) || node.querySelector(`input, ${NOT_TEXT}`)))
        return "";
      if (node.nodeType !== Node.COMMENT_NODE && textOf(node)?.trim()) return line(textOf(node));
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
  const [tag, label] = [tagOf(field), labelOf(field)];
  const element: ElementFacts = {
    tag,
    display: "inline",
    attrs: attrsOf(field, tag, false) ?? [],
    nameSources: { labels: [[0, label]] },
  };
  if (isInputOrTextArea(field)) element.field = { ...fieldOf(field, 0), value: "" };
  return {
    name: attrOf(field, "name") ?? "",
    value: value.slice(0, MAX_VALUE),
    element,
    precedingText: element.field?.kind === "hidden" || label ? "" : precedingText(field),
    origin: URL.canParse(origin) ? origin : location.origin,
    masked: unknown || isMasked(field),
  };
}
