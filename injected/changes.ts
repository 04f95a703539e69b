// Watches the document while an action is under way.
import { sleep } from "./clock.js";
import { isElement } from "./dom.js";
import { forgetUnsettled, noteChange, settled } from "./settling.js";

const MAX_TOUCHED = 40;
const EVERYTHING = { subtree: true, childList: true, characterData: true, attributes: true };
/** An observer slows the page's own scripts, so it is never left on. */
const WATCH_MS = 10_000;

const fresh = (): {
  touched: Set<Node>;
  /** Elements with a new class, which may have shown them. */
  restyled: Set<Element>;
  roots: Set<Document | ShadowRoot>;
  grew: boolean;
  count: number;
} => ({
  touched: new Set(),
  restyled: new Set(),
  roots: new Set([document]),
  grew: false,
  count: 0,
});
export const changes = fresh();
let wake: (() => void) | undefined;
let expiry: ReturnType<typeof setTimeout> | undefined;

const observer = new MutationObserver((records) => {
  changes.count += records.length;
  for (const { type, target, addedNodes, attributeName } of records) {
    const reveals = type === "characterData" || attributeName === "hidden" || attributeName === "style";
    for (const node of reveals ? [target] : addedNodes) {
      changes.grew ||= !reveals && isElement(node);
      if (changes.touched.size < MAX_TOUCHED)
        changes.touched.add(isElement(node) ? node : (node.parentElement ?? node));
      noteChange(node, attributeName);
    }
    if (attributeName === "aria-busy" || attributeName === "aria-expanded") noteChange(target, attributeName);
    if (attributeName === "class" && changes.restyled.size < MAX_TOUCHED)
      changes.restyled.add(target as Element);
  }
  wake?.();
});

/** Forgets earlier changes and watches for new ones. */
export function watchChanges(): void {
  observer.disconnect();
  Object.assign(changes, fresh());
  forgetUnsettled();
  observer.observe(document, EVERYTHING);
  clearTimeout(expiry);
  expiry = setTimeout(() => observer.disconnect(), WATCH_MS);
}

/** An observer does not see into shadow roots, so each walk hands over those that it enters. */
export function watchRoot(root: ShadowRoot): void {
  changes.roots.add(root);
  observer.observe(root, EVERYTHING);
}

/** Resolves once there have been more changes than `seen`, or after `ms`, with whether there were. */
export function nextChange(ms: number, seen: number): Promise<boolean> {
  return new Promise((resolve) => {
    if (changes.count > seen) return resolve(true);
    void sleep(ms).then(() => resolve(false));
    wake = () => resolve(true);
  });
}

const REVEALING =
  /^(opacity|transform|translate|scale|visibility|clipPath|(max)?(height|width)|top|left|right|bottom|gridTemplateRows)$/i;

/** The running animations that will end, and that can show or hide something. */
export function revealingAnimations(animations: Animation[]): Animation[] {
  return animations.filter(({ playState, effect, timeline }) => {
    if (playState !== "running" || timeline !== document.timeline || !(effect instanceof KeyframeEffect)) {
      return false;
    }
    const { endTime, localTime } = effect.getComputedTiming();
    const ends = Number(endTime) - Number(localTime) <= 1500;
    const shows = effect
      .getKeyframes()
      .some((frame) => Object.keys(frame).some((key) => REVEALING.test(key)));
    // A ripple or an underline has nothing to read.
    return (
      ends &&
      shows &&
      !effect.pseudoElement &&
      Boolean(effect.target?.textContent?.trim() || effect.target?.querySelector("slot, input"))
    );
  });
}

/** Resolves when those animations have ended, or after `ms`. */
export async function animationsEnd(ms: number): Promise<void> {
  const running = revealingAnimations([...changes.roots].flatMap((root) => root.getAnimations()));
  await Promise.race([
    Promise.allSettled([settled(ms), ...running.map((animation) => animation.finished)]),
    sleep(ms),
  ]);
}
