// Scrolling: to a place, or by a distance in whichever pane a person would scroll.
import type { Point, ScrollResult } from "../lib/generated/facts.js";
import { sleep } from "./clock.js";
import { boxOf, elementAt, lineage, rangeOf, roots } from "./dom.js";
import { scrolls, viewportOverflowSource } from "./styles.js";
import { idOf, nodeIn, type Place, placeOf } from "./registry.js";
import { frameIds } from "./survey.js";

/** What one "screen" is of a pane, so that some of the last one stays in view. */
const SCREEN = 0.85;

const scrollerOfPage = (): Element => document.scrollingElement ?? document.documentElement;

/** Scrolls every pane above the place until its middle is `where` of the way down each. */
export function bringIntoView(place: Place, where: number, measure?: () => DOMRect): void {
  if (place instanceof Element && !measure) {
    const block = where < 0.25 ? "start" : where > 0.75 ? "end" : "center";
    place.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    return;
  }
  const range = place instanceof Range ? place : rangeOf(place);
  const boxNow = measure ?? ((): DOMRect => range.getClientRects()[0] ?? range.getBoundingClientRect());
  const page = scrollerOfPage();
  const panes = [...lineage(nodeIn(place))].filter(
    (at) => at !== page && scrolls(getComputedStyle(at).overflowY),
  );
  for (const pane of [...panes, page]) {
    const frame = pane === page ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(pane);
    const { x, y, height } = boxNow();
    const left = x < frame.left || x >= frame.right ? x - frame.x - frame.width / 2 : 0;
    pane.scrollBy({ left, top: y + height / 2 - frame.y - frame.height * where, behavior: "instant" });
  }
}

/** An element goes to the middle. A text goes near the top, since a read goes on from there. Null if it has gone, false if it has no box. */
export function scrollTo(id: number): boolean | null {
  const place = placeOf(id);
  if (!place) return null;
  const labelled = place instanceof HTMLInputElement && !place.checkVisibility() && place.labels?.[0];
  const shown = labelled || place;
  if (
    shown instanceof Element &&
    shown.getClientRects().length + rangeOf(shown).getClientRects().length === 0
  )
    return false;
  const tall = place instanceof Element && boxOf(place).height > innerHeight;
  bringIntoView(shown, place instanceof Element && !tall ? 0.5 : 0.05);
  return true;
}

function move(pane: Element, across: boolean, sign: number, amount: number): ScrollResult | undefined {
  const page = pane === scrollerOfPage();
  if (!page && (pane === document.documentElement || pane === viewportOverflowSource())) return undefined;
  const overflow = getComputedStyle(page ? viewportOverflowSource() : pane)[
    across ? "overflowX" : "overflowY"
  ];
  if (!scrolls(overflow) && !(page && overflow === "visible")) return undefined;
  const position = (): number => (across ? pane.scrollLeft : pane.scrollTop);
  const size = across ? pane.clientWidth : pane.clientHeight;
  const from = position();
  const distance = sign * (amount || Math.round(size * SCREEN));
  pane.scrollBy({ [across ? "left" : "top"]: distance, behavior: "instant" });
  if (position() === from) return undefined;
  return {
    kind: "moved",
    by: Math.abs(position() - from),
    position: Math.abs(position()),
    range: (across ? pane.scrollWidth : pane.scrollHeight) - size,
    pane: page ? null : idOf(pane),
  };
}

/** Turns a list that draws only some of its options to its start, or on by a screen. Says whether it could. */
export async function turnList(option: number, restart: boolean): Promise<boolean> {
  const place = placeOf(option);
  if (!(place instanceof Element)) return false;
  const pane = [...lineage(place)].find(
    (at) => scrolls(getComputedStyle(at).overflowY) && at.scrollHeight > at.clientHeight,
  );
  const drawnRows = pane?.querySelectorAll("[role=option], [role=treeitem]").length;
  if (!pane || !drawnRows || pane.scrollHeight < 1.5 * drawnRows * boxOf(place).height) return false;
  const moved = restart ? move(pane, false, -1, pane.scrollHeight) : move(pane, false, 1, 0);
  await drawn();
  return restart || moved !== undefined;
}

/** The panes and frames on screen, largest first. */
function panesOnScreen(): Element[] {
  const areas = new Map<Element, number>();
  for (const root of roots()) {
    for (const element of root.querySelectorAll("*")) {
      const overflows =
        element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
      if (!(overflows && element.clientHeight > 0) && !frameIds.has(element)) continue;
      const { left, top, right, bottom } = boxOf(element);
      const width = Math.min(right, innerWidth) - Math.max(left, 0);
      const height = Math.min(bottom, innerHeight) - Math.max(top, 0);
      if (width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true })) {
        areas.set(element, width * height);
      }
    }
  }
  return [...areas].toSorted(([, a], [, b]) => b - a).map(([element]) => element);
}

function* candidates(pointer: Point | null): Generator<Element> {
  const under = [...lineage(elementAt(pointer?.x ?? innerWidth / 2, pointer?.y ?? innerHeight / 2))];
  const floats = under.some((element) => getComputedStyle(element).position === "fixed");
  // With no pointer to say otherwise, a small pane that happens to be in the middle is not meant.
  if (!pointer && !floats) yield scrollerOfPage();
  yield* under;
  yield scrollerOfPage();
  // A page that scrolls has simply reached its end.
  const page = scrollerOfPage();
  if (page.scrollHeight <= page.clientHeight + 1 || floats) yield* panesOnScreen();
}

/** An `amount` of 0 is one screen. `tried` holds the frames that could not scroll. */
export function scrollBy(
  across: boolean,
  sign: number,
  amount: number,
  pointer: Point | null,
  tried: string[],
): ScrollResult {
  for (const pane of candidates(pointer)) {
    const frame = frameIds.get(pane);
    if (frame && !tried.includes(frame)) {
      const { x, y } = boxOf(pane);
      const inside = pointer && elementAt(pointer.x, pointer.y) === pane;
      return { kind: "frame", frame, pointer: inside ? { x: pointer.x - x, y: pointer.y - y } : null };
    }
    const moved = move(pane, across, sign, amount);
    if (moved) return moved;
  }
  return { kind: "stuck" };
}

/** Resolves once a frame has been drawn, by when scroll handlers and observers have run. */
export function drawn(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    // A tab in the background draws no frames.
    void sleep(100).then(() => resolve());
  });
}
