// Brings out content that a person would see by scrolling or by waiting a moment.
import { boxOf, lineage, roots, textOf } from "../dom.js";
import { Layers } from "../layers.js";
import { scrolls } from "../styles.js";
import { drawn } from "../scroll.js";
import { force } from "./walls.js";

/** A page is scrolled through in at most this many steps. */
const MAX_STOPS = 60;
/** How long a stop waits for a throttled scroll handler, if something in view has yet to appear. */
const LINGER_MS = 150;
const MAX_LINGER_MS = 1500;
const MIN_TEXT = 10;
/** The least text in the paragraphs of a container that is taken for a streamed article. */
const MIN_STREAMED = 200;

/** Jumps each animation to its end, and drops those that follow the scroll position. */
export function finishAnimations(scopes: Iterable<Document | ShadowRoot> = roots()): void {
  for (const animation of [...scopes].flatMap((root) => root.getAnimations())) {
    const ends =
      Number.isFinite(animation.effect?.getComputedTiming().endTime) && animation.playbackRate !== 0;
    if (animation.timeline !== document.timeline) endScrollAnimation(animation);
    else if (ends && animation.playState === "running") animation.finish();
  }
}

function endScrollAnimation(animation: Animation): void {
  const { effect } = animation;
  if (!(effect instanceof KeyframeEffect) || !effect.target || effect.pseudoElement) return;
  const fadesIn = effect.getKeyframes().some((frame) => Number(frame["opacity"]) > 0);
  animation.cancel();
  if (fadesIn) force(effect.target, "opacity", "1");
}

function isFaded(element: Element): boolean {
  return !element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** The outermost elements that have text and a place in the flow, but are not drawn. */
function fadedElements(scopes: (Document | ShadowRoot)[]): Set<Element> {
  const faded = new Set<Element>();
  for (const element of scopes.flatMap((root) => [...root.querySelectorAll("*")])) {
    if (!isFaded(element) || !element.checkVisibility()) continue;
    const parent = element.parentElement;
    if ((parent && isFaded(parent)) || /absolute|fixed/.test(getComputedStyle(element).position)) continue;
    if ((textOf(element) ?? "").trim().length >= MIN_TEXT) faded.add(element);
  }
  return faded;
}

/** The pane under the middle of the viewport that scrolls, or else the document. */
function mainScroller(): Element {
  const page = document.scrollingElement ?? document.documentElement;
  if (page.scrollHeight > innerHeight * 1.5) return page;
  const overflows = (pane: Element): boolean =>
    pane.scrollHeight > pane.clientHeight && scrolls(getComputedStyle(pane).overflowY);
  const panes = new Layers().showing.flatMap((element) => [...lineage(element)].filter(overflows));
  return panes.toSorted((a, b) => b.clientWidth - a.clientWidth)[0] ?? page;
}

/**
 * Scrolls to the end of the page as it is now, and back, in at most `ms`. What appears on the way is
 * held in view, since many pages fade it out again once it has passed.
 */
export async function scrollThrough(ms: number): Promise<void> {
  const deadline = performance.now() + ms;
  const scopes = [...roots()];
  const [scroller, faded] = [mainScroller(), fadedElements(scopes)];
  const end = scroller.scrollHeight - scroller.clientHeight;
  const step = Math.max(scroller.clientHeight * 0.7, end / MAX_STOPS, 1);
  const inView = (element: Element): boolean =>
    boxOf(element).top < innerHeight * 0.8 && boxOf(element).bottom > 0;
  let lingered = 0;
  for (let top = 0; top < end + step && performance.now() < deadline; top += step) {
    scroller.scrollTo({ top, behavior: "instant" });
    const arrived = performance.now();
    const leaving = arrived + (lingered < MAX_LINGER_MS ? LINGER_MS : 0);
    do {
      // oxlint-disable-next-line no-await-in-loop -- each stop has to be drawn before the next
      await drawn();
      finishAnimations(scopes);
      for (const element of faded) {
        if (isFaded(element)) continue;
        force(element, "opacity", "1");
        force(element, "visibility", "visible");
        force(element, "transform", "none");
        faded.delete(element);
      }
    } while (performance.now() < leaving && [...faded].some(inView));
    lingered += Math.max(performance.now() - arrived - 20, 0);
  }
  scroller.scrollTo({ top: 0, behavior: "instant" });
}

/**
 * A server that streams a page sends a placeholder, then the content in a `hidden` container for a
 * script to move. Shows that container, for a page whose script never did. Returns whether there was one.
 */
export function showStreamed(): boolean {
  const prose = (container: Element): number =>
    [...container.querySelectorAll("p")].reduce((sum, paragraph) => sum + paragraph.textContent.length, 0);
  const containers = [...document.querySelectorAll("body [hidden]")].slice(0, 100);
  const streamed = containers.filter((container) => prose(container) >= MIN_STREAMED);
  for (const container of streamed) container.removeAttribute("hidden");
  return streamed.length > 0;
}
