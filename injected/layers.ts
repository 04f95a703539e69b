// What lies on top of the viewport, found by hit testing, since it can be anywhere in the tree.
import { boxOf, elementAt, holds, lineage, matches } from "./dom.js";

const SAMPLES = [0.02, 0.5, 0.98];
const FLOATING = "dialog, [role=dialog], [role=alertdialog], [role=alert], :popover-open";
/** The browser finds one attribute without visiting every element, which it cannot do for a list. */
const CLUES = ["[open]", "[role]", "[popover]"];
const MAX_FLOATING = 50;

function fillsViewport(element: Element): boolean {
  const { position } = getComputedStyle(element);
  if (position !== "fixed" && position !== "absolute") return false;
  const { left, top, right, bottom } = boxOf(element);
  return left <= 2 && top <= 2 && right >= innerWidth - 20 && bottom >= innerHeight - 20;
}

/** What a click at the middle of the box's part on screen would hit; nothing if it is off screen. */
export function hitAtCentre({ left, top, right, bottom }: DOMRect): Element | null {
  const [x0, x1] = [Math.max(left, 0), Math.min(right, innerWidth)];
  const [y0, y1] = [Math.max(top, 0), Math.min(bottom, innerHeight)];
  return x0 < x1 && y0 < y1 ? elementAt((x0 + x1) / 2, (y0 + y1) / 2) : null;
}

export class Layers {
  /** Elements that are on screen, wherever their ancestors' boxes are. */
  readonly showing: Element[] = [];
  /** An element that fills the viewport and takes its clicks: a backdrop, or an app's own shell. */
  readonly veil: Element | undefined;

  constructor() {
    const seen = new Set<Element>();
    for (const y of SAMPLES) {
      for (const x of SAMPLES) {
        const hit = elementAt(x * innerWidth, y * innerHeight);
        if (hit) this.showing.push(hit);
        for (const element of this.veil ? [] : lineage(hit)) {
          if (seen.has(element)) break;
          seen.add(element);
          if (!fillsViewport(element)) continue;
          this.veil = element;
          break;
        }
      }
    }
    const floating = CLUES.flatMap((clue) =>
      [...document.querySelectorAll(clue)].filter((at) => matches(at, FLOATING)),
    );
    for (const element of floating.slice(-MAX_FLOATING))
      if (hitAtCentre(boxOf(element))) this.showing.push(element);
  }

  /** Whether a box that is out of the flow is the veil or is drawn above it. */
  isOnTop(element: Element, box: DOMRect): boolean {
    if (!this.veil) return false;
    return element === this.veil || (!holds(element, this.veil) && holds(element, hitAtCentre(box)));
  }
}
