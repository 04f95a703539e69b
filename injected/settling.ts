// Changes that are still under way though no animation says so: a script's own slide, a busy sign.
import { sleep } from "./clock.js";
import { attrOf, isElement, matches, textOf } from "./dom.js";
import { drawn } from "./scroll.js";

const MAX_WATCHED = 40;
const STEP_MS = 30;
const SLIDES = /(^|[; ])(height|opacity|top|left|transform|translate):/;
const BUSY = "[aria-busy=true], [role=progressbar]:not([aria-valuenow])";
const BUSY_WORDS = /^\s*(loading|saving|searching|sending|please wait)\b.{0,20}$/i;

const sliding = new Set<Element>();
const signs = new Set<Element>();
/** What outlasted a wait, such as a ticker, and is not waited for again. */
const restless = new WeakSet<Element>();

/** A control has said that it expands, and nothing has been shown yet. */
let promised = false;

export function forgetUnsettled(): void {
  promised = false;
  sliding.clear();
  signs.clear();
}

/** Notes a node that has been added, or whose text or `attribute` has changed. */
export function noteChange(node: Node, attribute: string | null): void {
  promised = attribute === "aria-expanded" && sliding.size + signs.size === 0;
  const element = isElement(node) ? node : node.parentElement;
  if (!element || restless.has(element)) return;
  const watched = attribute === "style" ? sliding : signs;
  if (watched.size < MAX_WATCHED) watched.add(element);
}

const slides = (element: Element): boolean =>
  SLIDES.test(attrOf(element, "style") ?? "") && Boolean(textOf(element)?.trim());

const isBusy = (element: Element): boolean =>
  (matches(element, BUSY) || (element.childElementCount < 4 && BUSY_WORDS.test(textOf(element) ?? ""))) &&
  element.checkVisibility();

export const isUnsettled = (): boolean => promised || [...sliding].some(slides) || [...signs].some(isBusy);

/** Resolves once two frames and a timer's step have passed with no such change, or after `ms`. */
export async function settled(ms: number): Promise<void> {
  const until = performance.now() + ms;
  while (isUnsettled()) {
    if (performance.now() > until) {
      for (const element of sliding) restless.add(element);
      return;
    }
    promised = false;
    sliding.clear();
    // Scripts step on timers or on frames, and frames can come in a burst after a stall.
    await Promise.all([drawn().then(drawn), sleep(STEP_MS)]);
  }
}
