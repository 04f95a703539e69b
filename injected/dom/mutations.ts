// Observes DOM mutations and animations while an action is under way.
import { forgetUnsettled, noteChange, settled } from "./settling.js";
import { postMessage } from "./timer-channel.js";
import { sleep } from "./timers.js";
import { isElement } from "./tree.js";

const MAX_TOUCHED = 40;
const EVERYTHING = { subtree: true, childList: true, characterData: true, attributes: true };
/** An observer slows the page's own scripts, so it is never left on. */
const WATCH_MS = 10_000;

const fresh = () => ({
  touched: new Set<Node>(),
  /** Elements whose class changed, which may have made them visible. */
  restyled: new Set<Element>(),
  roots: new Set<Document | ShadowRoot>([document]),
  addedElements: false,
  edited: false,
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
      changes.addedElements ||= !reveals && isElement(node);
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

const noteEdit = (): void => void (changes.edited = true);

/** Forgets earlier changes and watches for new ones. */
export function observeMutations(): void {
  observer.disconnect();
  Object.assign(changes, fresh());
  forgetUnsettled();
  postMessage("action", null);
  addEventListener("input", noteEdit, true);
  observer.observe(document, EVERYTHING);
  clearTimeout(expiry);
  expiry = setTimeout(() => observer.disconnect(), WATCH_MS);
}

/** An observer does not see into shadow roots, so the walk passes in each one that it enters. */
export function observeRoot(root: ShadowRoot): void {
  changes.roots.add(root);
  observer.observe(root, EVERYTHING);
}

/** Resolves once there have been more changes than `seen`, or after `ms`, with whether there were. */
export function nextMutation(ms: number, seen: number): Promise<boolean> {
  return new Promise((resolve) => {
    if (changes.count > seen) return resolve(true);
    void sleep(ms).then(() => resolve(false));
    wake = () => resolve(true);
  });
}

const REVEALING =
  /^(opacity|transform|translate|scale|visibility|clipPath|(max)?(height|width)|top|left|right|bottom|gridTemplateRows)$/i;

export const animates = (effect: KeyframeEffect, properties: RegExp): boolean =>
  effect.getKeyframes().some((frame) => Object.keys(frame).some((key) => properties.test(key)));

/** The running animations that end soon and can show or hide content. */
export function revealingAnimations(scopes: Iterable<DocumentOrShadowRoot>): Animation[] {
  const animations = [...scopes].flatMap((root) => root.getAnimations());
  return animations.filter(({ playState, effect, timeline }) => {
    if (playState !== "running" || timeline !== document.timeline || !(effect instanceof KeyframeEffect)) {
      return false;
    }
    const { endTime, localTime } = effect.getComputedTiming();
    const ends = Number(endTime) - Number(localTime) <= 1500;

    // A ripple or an underline has nothing to read.
    return (
      ends &&
      animates(effect, REVEALING) &&
      !effect.pseudoElement &&
      Boolean(effect.target?.textContent?.trim() || effect.target?.querySelector("slot, input"))
    );
  });
}

/** Resolves when those animations have ended, or after `ms`. */
export async function waitForAnimations(ms: number, busyText: string): Promise<void> {
  const running = revealingAnimations(changes.roots);
  await Promise.race([
    Promise.allSettled([settled(ms, busyText), ...running.map((animation) => animation.finished)]),
    sleep(ms),
  ]);
}
