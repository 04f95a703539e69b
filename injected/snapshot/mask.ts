// Masks parts of the page during one screenshot.
import { isInputOrTextArea } from "../dom/controls.js";
import { idOf, type NodeOrRange, resolveId } from "../dom/ids.js";
import { boxOf, createHtml, queryAllRoots, rangeOf } from "../dom/tree.js";
import { PSEUDOS } from "./generated-text.js";

let undo: (() => void)[] = [];

function boxesOf(target: NodeOrRange): DOMRect[] {
  const inside = [...(target instanceof Range ? target : rangeOf(target)).getClientRects()];
  return target instanceof Element ? [boxOf(target), ...inside] : inside;
}

/** The strings in a computed CSS value, joined. */
const stringsIn = (css: string): string =>
  Array.from(css.matchAll(/"((?:[^"\\]|\\.)*)"/g), ([, text]) => text)
    .join("")
    .replaceAll(/\\(["\\])/g, "$1");

function paintedBy(element: Element): string[] {
  const texts = PSEUDOS.map((pseudo) => stringsIn(getComputedStyle(element, pseudo).content));
  const { display, listStyleType } = getComputedStyle(element);
  if (display.includes("list-item"))
    texts.push(stringsIn(listStyleType), stringsIn(getComputedStyle(element, "::marker").content));
  if (isInputOrTextArea(element)) {
    if (element.matches(":placeholder-shown")) texts.push(element.placeholder);
    else if (!/^(password|checkbox|radio)$/.test(element.type)) texts.push(element.value);
    if (element instanceof HTMLInputElement) texts.push(element.alt);
  } else if (element instanceof HTMLSelectElement) {
    // A drop-down's open list is drawn apart from it, and so each of its options is reported too.
    const isList = element.multiple || element.size > 1;
    const shown = isList ? element.querySelectorAll("option, optgroup") : element.selectedOptions;
    for (const option of shown) texts.push((option as HTMLOptionElement).label);
  } else if (element instanceof HTMLOptionElement || element instanceof HTMLOptGroupElement) {
    texts.push(element.label);
  } else if (element instanceof HTMLImageElement && element.naturalWidth === 0) {
    texts.push(element.alt || element.title);
  }
  return texts.filter(Boolean);
}

/** Text that is drawn but is in no text node, with the id of the element that draws it. */
export function paintedTexts(): [number, string][] {
  return queryAllRoots("*").flatMap((element) =>
    paintedBy(element).map((text): [number, string] => [idOf(element), text]),
  );
}

/** Masks the nodes with these ids, and whatever the selectors match. */
export function mask(ids: number[], selectors: string[]): void {
  unmask();
  const matched = selectors.length > 0 ? queryAllRoots(selectors.join(",")) : [];
  const targets = [...ids.flatMap((id) => resolveId(id) ?? []), ...matched];
  if (targets.length === 0) return;
  // A popover is drawn above even a modal dialog, and the page's styles stop at the shadow root.
  const overlay = createHtml("div");
  overlay.popover = "manual";
  overlay.style.cssText =
    "all: initial !important; position: fixed !important; inset: 0 auto auto 0 !important";
  const root = overlay.attachShadow({ mode: "closed" });
  for (const { x, y, width, height } of targets.flatMap(boxesOf)) {
    if (width === 0 || height === 0 || y > innerHeight || y + height < 0) continue;
    const patch = root.appendChild(createHtml("div"));
    patch.style.cssText = `position: fixed; background: #f0f; left: ${x - 1}px; top: ${y - 1}px; width: ${width + 2}px; height: ${height + 2}px`;
  }
  document.documentElement.append(overlay);
  overlay.showPopover();
  undo.push(() => overlay.remove());
  // What moves between now and the capture would slip out from under its patch.
  for (const target of targets) {
    if (!(target instanceof Element)) continue;
    // An element with `display: contents` has no opacity to pass on to its generated content.
    for (const pseudoElement of [null, ...PSEUDOS]) {
      const fade = target.animate({ opacity: [0, 0] }, { duration: 60_000, pseudoElement });
      undo.push(() => fade.cancel());
    }
  }
}

export function unmask(): void {
  for (const step of undo) step();
  undo = [];
}

/** The first of the selectors that this browser cannot parse. */
export function invalidSelector(selectors: string[]): string | undefined {
  return selectors.find((selector) => {
    try {
      // With a second selector after it, one that leaves a bracket or a string open fails too.
      return !document.createElement("b").matches(`${selector},b`);
    } catch {
      return true;
    }
  });
}
