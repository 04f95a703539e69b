// Reveals content that a person would see by scrolling or by waiting a moment.
import { nextFrame } from "../dom/timers.js";
import { allRoots, ancestors, boxOf, queryAllRoots, textOf } from "../dom/tree.js";
import { pageScroller, scrollsVertically } from "../dom/viewport.js";
import { Layers } from "../snapshot/layers.js";
import { forceStyle } from "./cookie-banners.js";

/** A page is scrolled through in at most this many steps. */
const MAX_STEPS = 60;
/** How long a step waits for a throttled scroll handler, if something in view has yet to appear. */
const STEP_WAIT_MS = 150;
const MAX_WAIT_MS = 1500;
const MIN_TEXT = 10;
/** The least text in the paragraphs of a container that is taken for a streamed article. */
const MIN_STREAMED = 200;

/** Jumps each animation to its end, and drops those that follow the scroll position. */
export function finishAnimations(scopes: Iterable<Document | ShadowRoot> = allRoots()): void {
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
  if (fadesIn) forceStyle(effect.target, "opacity", "1");
}

function isInvisible(element: Element): boolean {
  return !element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** The outermost elements that have text and are in the flow, but are transparent or `visibility: hidden`. */
function invisibleElements(scopes: (Document | ShadowRoot)[]): Set<Element> {
  const invisible = new Set<Element>();
  for (const element of queryAllRoots("*", scopes)) {
    if (!isInvisible(element) || !element.checkVisibility()) continue;
    const parent = element.parentElement;
    if ((parent && isInvisible(parent)) || /absolute|fixed/.test(getComputedStyle(element).position))
      continue;
    if ((textOf(element) ?? "").trim().length >= MIN_TEXT) invisible.add(element);
  }
  return invisible;
}

/** The widest scroll container on screen, or the document if that scrolls. */
function mainScroller(): Element {
  const page = pageScroller();
  if (page.scrollHeight > innerHeight * 1.5) return page;

  const scrollers = new Layers().onScreen.flatMap((element) =>
    [...ancestors(element)].filter(scrollsVertically),
  );
  return scrollers.toSorted((a, b) => b.clientWidth - a.clientWidth)[0] ?? page;
}

/**
 * Scrolls to the end of the page as it is now, and back, in at most `ms`. What appears on the way is
 * held in view, since many pages fade it out again once it has passed.
 */
export async function scrollThrough(ms: number): Promise<void> {
  const deadline = performance.now() + ms;
  const scopes = [...allRoots()];
  const [scroller, invisible] = [mainScroller(), invisibleElements(scopes)];
  const end = scroller.scrollHeight - scroller.clientHeight;
  const step = Math.max(scroller.clientHeight * 0.7, end / MAX_STEPS, 1);
  const inView = (element: Element): boolean =>
    boxOf(element).top < innerHeight * 0.8 && boxOf(element).bottom > 0;
  let waited = 0;
  for (let top = 0; top < end + step && performance.now() < deadline; top += step) {
    scroller.scrollTo({ top, behavior: "instant" });
    const arrived = performance.now();
    const waitUntil = arrived + (waited < MAX_WAIT_MS ? STEP_WAIT_MS : 0);
    do {
      // oxlint-disable-next-line no-await-in-loop -- each step must render before the next
      await nextFrame();
      finishAnimations(scopes);
      for (const element of invisible) {
        if (isInvisible(element)) continue;
        forceStyle(element, "opacity", "1");
        forceStyle(element, "visibility", "visible");
        forceStyle(element, "transform", "none");
        invisible.delete(element);
      }
    } while (performance.now() < waitUntil && [...invisible].some(inView));
    waited += Math.max(performance.now() - arrived - 20, 0);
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
