// Paints over parts of the page for the length of one capture.
import { boxOf, rangeOf, roots } from "./dom.js";
import { type Place, placeOf } from "./registry.js";

let undo: (() => void)[] = [];

function boxesOf(place: Place): DOMRect[] {
  const inside = [...(place instanceof Range ? place : rangeOf(place)).getClientRects()];
  return place instanceof Element ? [boxOf(place), ...inside] : inside;
}

/** Covers these places and whatever the selectors match. */
export function mask(ids: number[], selectors: string[]): void {
  unmask();
  const matched = selectors.length > 0 ? [...roots()] : [];
  const places = [
    ...ids.flatMap((id) => placeOf(id) ?? []),
    ...matched.flatMap((root) => Array.from(root.querySelectorAll(selectors.join(",")))),
  ];
  if (places.length === 0) return;
  // A popover is drawn above even a modal dialog, and the page's styles stop at the shadow root.
  const sheet = document.createElementNS("http://www.w3.org/1999/xhtml", "div");
  sheet.popover = "manual";
  sheet.style.cssText =
    "all: initial !important; position: fixed !important; inset: 0 auto auto 0 !important";
  const root = sheet.attachShadow({ mode: "closed" });
  for (const { x, y, width, height } of places.flatMap(boxesOf)) {
    if (width === 0 || height === 0 || y > innerHeight || y + height < 0) continue;
    const patch = root.appendChild(document.createElementNS("http://www.w3.org/1999/xhtml", "div"));
    patch.style.cssText = `position: fixed; background: #f0f; left: ${x - 1}px; top: ${y - 1}px; width: ${width + 2}px; height: ${height + 2}px`;
  }
  document.documentElement.append(sheet);
  sheet.showPopover();
  undo.push(() => sheet.remove());
  // What moves between now and the capture would slip out from under its patch.
  for (const place of places) {
    if (!(place instanceof Element)) continue;
    const fade = place.animate({ opacity: [0, 0] }, { duration: 60_000 });
    undo.push(() => fade.cancel());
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
