// What lies on top of the viewport, found by hit testing, since it can be anywhere in the tree.
import { ancestors, boxOf, contains, elementAt, matches } from "../dom/tree.js";
import { clipToViewport } from "../dom/viewport.js";

const SAMPLES = [0.02, 0.5, 0.98];
const FLOATING = "dialog, [role=dialog], [role=alertdialog], [role=alert], :popover-open";
/** The browser finds one attribute without visiting every element, which it cannot do for a list. */
const FLOATING_ATTRIBUTES = ["[open]", "[role]", "[popover]"];
const MAX_FLOATING = 50;

function fillsViewport(element: Element): boolean {
  const { position } = getComputedStyle(element);
  if (position !== "fixed" && position !== "absolute") return false;
  const { left, top, right, bottom } = boxOf(element);
  return left <= 2 && top <= 2 && right >= innerWidth - 20 && bottom >= innerHeight - 20;
}

/** The element at the centre of the box's on-screen part, or null if it is off screen. */
export function elementAtCentre(box: DOMRect): Element | null {
  const { x, y, width, height } = clipToViewport(box);
  return width > 0 && height > 0 ? elementAt(x + width / 2, y + height / 2) : null;
}

export class Layers {
  /** Elements that are on screen, wherever their ancestors' boxes are. */
  readonly onScreen: Element[] = [];
  /** An element that fills the viewport and receives its clicks: a modal's backdrop, or an app's shell. */
  readonly backdrop: Element | undefined;

  constructor() {
    const seen = new Set<Element>();
    for (const y of SAMPLES) {
      for (const x of SAMPLES) {
        const hit = elementAt(x * innerWidth, y * innerHeight);
        if (hit) this.onScreen.push(hit);
        for (const element of this.backdrop ? [] : ancestors(hit)) {
          if (seen.has(element)) break;
          seen.add(element);
          if (!fillsViewport(element)) continue;
          this.backdrop = element;
          break;
        }
      }
    }
    const floating = FLOATING_ATTRIBUTES.flatMap((attribute) =>
      [...document.querySelectorAll(attribute)].filter((at) => matches(at, FLOATING)),
    );
    for (const element of floating.slice(-MAX_FLOATING))
      if (elementAtCentre(boxOf(element))) this.onScreen.push(element);
  }

  /** Whether an out-of-flow box is the backdrop or is painted above it. */
  isOnTop(element: Element, box: DOMRect): boolean {
    if (!this.backdrop) return false;
    return (
      element === this.backdrop ||
      (!contains(element, this.backdrop) && contains(element, elementAtCentre(box)))
    );
  }
}
