// Scrolling: to a node, or by a distance in the scroll container that a person would scroll.
import type { Point, ScrollResult } from "../../lib/generated/facts.js";
import { frameIds } from "../dom/discovery.js";
import { idOf, nodeOf, type NodeOrRange, resolveId } from "../dom/ids.js";
import { nextFrame } from "../dom/timers.js";
import { ancestors, boxOf, elementAt, queryAllRoots, rangeOf } from "../dom/tree.js";
import {
  clipToViewport,
  pageScroller,
  scrolls,
  scrollsVertically,
  viewportOverflowSource,
} from "../dom/viewport.js";

/** The part of a scroller that one "screen" covers, so that some of the last one stays in view. */
const PAGE_FRACTION = 0.85;

/** Scrolls each scrollable ancestor until the target's centre is `where` (0 to 1) of the way down it. */
export function scrollIntoView(target: NodeOrRange, where: number, measure?: () => DOMRect): void {
  if (target instanceof Element && !measure) {
    const block = where < 0.25 ? "start" : where > 0.75 ? "end" : "center";
    target.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    return;
  }
  const range = target instanceof Range ? target : rangeOf(target);
  const boxNow = measure ?? ((): DOMRect => range.getClientRects()[0] ?? range.getBoundingClientRect());
  const page = pageScroller();
  const scrollers = [...ancestors(nodeOf(target))].filter(
    (at) => at !== page && scrolls(getComputedStyle(at).overflowY),
  );
  for (const scroller of [...scrollers, page]) {
    const frame = scroller === page ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(scroller);
    const { x, y, height } = boxNow();
    const left = x < frame.left || x >= frame.right ? x - frame.x - frame.width / 2 : 0;
    scroller.scrollBy({ left, top: y + height / 2 - frame.y - frame.height * where, behavior: "instant" });
  }
}

/**
 * Scrolls an element to the centre, and a text near the top, since a read continues from there.
 * Returns null if it is detached, and false if it has no box.
 */
export function scrollTo(id: number): boolean | null {
  const target = resolveId(id);
  if (!target) return null;
  const labelled = target instanceof HTMLInputElement && !target.checkVisibility() && target.labels?.[0];
  const shown = labelled || target;
  if (
    shown instanceof Element &&
    shown.getClientRects().length + rangeOf(shown).getClientRects().length === 0
  )
    return false;
  const tall = target instanceof Element && boxOf(target).height > innerHeight;
  scrollIntoView(shown, target instanceof Element && !tall ? 0.5 : 0.05);
  return true;
}

function move(
  scroller: Element,
  horizontal: boolean,
  sign: number,
  amount: number,
): ScrollResult | undefined {
  const page = scroller === pageScroller();
  if (!page && (scroller === document.documentElement || scroller === viewportOverflowSource()))
    return undefined;
  const overflow = getComputedStyle(page ? viewportOverflowSource() : scroller)[
    horizontal ? "overflowX" : "overflowY"
  ];
  if (!scrolls(overflow) && !(page && overflow === "visible")) return undefined;
  const position = (): number => (horizontal ? scroller.scrollLeft : scroller.scrollTop);
  const size = horizontal ? scroller.clientWidth : scroller.clientHeight;
  const from = position();
  const distance = sign * (amount || Math.round(size * PAGE_FRACTION));
  scroller.scrollBy({ [horizontal ? "left" : "top"]: distance, behavior: "instant" });
  if (position() === from) return undefined;
  return {
    kind: "moved",
    by: Math.abs(position() - from),
    position: Math.abs(position()),
    range: (horizontal ? scroller.scrollWidth : scroller.scrollHeight) - size,
    pane: page ? null : idOf(scroller),
  };
}

/** Scrolls a virtualized list to its start, or on by a screen. Returns whether it could. */
export async function scrollVirtualList(option: number, restart: boolean): Promise<boolean> {
  const target = resolveId(option);
  if (!(target instanceof Element)) return false;
  const scroller = [...ancestors(target)].find(scrollsVertically);
  const renderedRows = scroller?.querySelectorAll("[role=option], [role=treeitem]").length;
  if (!scroller || !renderedRows || scroller.scrollHeight < 1.5 * renderedRows * boxOf(target).height)
    return false;
  const moved = restart ? move(scroller, false, -1, scroller.scrollHeight) : move(scroller, false, 1, 0);
  await nextFrame();
  return restart || moved !== undefined;
}

/** The scroll containers and frames on screen, largest first. */
function scrollersOnScreen(): Element[] {
  const areas = new Map<Element, number>();
  for (const element of queryAllRoots("*")) {
    const overflows =
      element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
    if (!(overflows && element.clientHeight > 0) && !frameIds.has(element)) continue;
    const { width, height } = clipToViewport(boxOf(element));
    if (width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true }))
      areas.set(element, width * height);
  }
  return [...areas].toSorted(([, a], [, b]) => b - a).map(([element]) => element);
}

function* candidates(pointer: Point | null): Generator<Element> {
  const under = [...ancestors(elementAt(pointer?.x ?? innerWidth / 2, pointer?.y ?? innerHeight / 2))];
  const floats = under.some((element) => getComputedStyle(element).position === "fixed");
  // Without a pointer position, the page comes before a small scroller that happens to be in the centre.
  if (!pointer && !floats) yield pageScroller();
  yield* under;
  yield pageScroller();
  // A page that scrolls has simply reached its end.
  const page = pageScroller();
  if (page.scrollHeight <= page.clientHeight + 1 || floats) yield* scrollersOnScreen();
}

/** An `amount` of 0 is one screen. `tried` holds the frames that could not scroll. */
export function scrollBy(
  horizontal: boolean,
  sign: number,
  amount: number,
  pointer: Point | null,
  tried: string[],
): ScrollResult {
  for (const scroller of candidates(pointer)) {
    const frame = frameIds.get(scroller);
    if (frame && !tried.includes(frame)) {
      const { x, y } = boxOf(scroller);
      const inside = pointer && elementAt(pointer.x, pointer.y) === scroller;
      return { kind: "frame", frame, pointer: inside ? { x: pointer.x - x, y: pointer.y - y } : null };
    }
    const moved = move(scroller, horizontal, sign, amount);
    if (moved) return moved;
  }
  return { kind: "stuck" };
}
