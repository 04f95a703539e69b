// Detects changes that are still under way without a CSS animation: scripted animations and busy indicators.
import { nextFrame, sleep } from "./timers.js";
import { attrOf, isElement, matches, textOf } from "./tree.js";

const MAX_WATCHED = 40;
const STEP_MS = 30;
const ANIMATED_STYLE = /(^|[; ])(height|opacity|top|left|transform|translate):/;
const BUSY = "[aria-busy=true], [role=progressbar]:not([aria-valuenow])";

const restyled = new Set<Element>();
const changed = new Set<Element>();
/** Elements that outlasted a wait, such as a ticker. They are not waited for again. */
const neverSettles = new WeakSet<Element>();

/** `aria-expanded` has changed, but no content has yet. */
let expandPending = false;

export function forgetUnsettled(): void {
  expandPending = false;
  restyled.clear();
  changed.clear();
}

/** Notes a node that has been added, or whose text or `attribute` has changed. */
export function noteChange(node: Node, attribute: string | null): void {
  expandPending = attribute === "aria-expanded" && restyled.size + changed.size === 0;
  const element = isElement(node) ? node : node.parentElement;
  if (!element || neverSettles.has(element)) return;
  const watched = attribute === "style" ? restyled : changed;
  if (watched.size < MAX_WATCHED) watched.add(element);
}

const isAnimatedByScript = (element: Element): boolean =>
  ANIMATED_STYLE.test(attrOf(element, "style") ?? "") && Boolean(textOf(element)?.trim());

const isBusy = (element: Element, busyText: RegExp): boolean =>
  (matches(element, BUSY) || (element.childElementCount < 4 && busyText.test(textOf(element) ?? ""))) &&
  element.checkVisibility();

/** `busyText` is the pattern of a busy indicator's text. */
export const isUnsettled = (busyText: string): boolean =>
  expandPending ||
  [...restyled].some(isAnimatedByScript) ||
  [...changed].some((element) => isBusy(element, new RegExp(busyText, "i")));

/** Resolves once two frames and `STEP_MS` have passed with no such change, or after `ms`. */
export async function settled(ms: number, busyText: string): Promise<void> {
  const until = performance.now() + ms;
  while (isUnsettled(busyText)) {
    if (performance.now() > until) {
      for (const element of restyled) neverSettles.add(element);
      return;
    }
    expandPending = false;
    restyled.clear();
    // Scripts step on timers or on frames, and frames can come in a burst after a stall.
    await Promise.all([nextFrame().then(nextFrame), sleep(STEP_MS)]);
  }
}
