// Timers. A document that is sandboxed without scripts fires no timers and calls no listeners, even
// in our world. Animations still finish there, so they serve as a fallback.

let timersFire = false;
setTimeout(() => (timersFire = true));

/** Whether the document is known to run callbacks. */
export const runsScripts = (): boolean => timersFire;

const sleepers = new Set<() => void>();

/** Called when Rust has cleared a hung page's timers, including ours, and has disabled scripts. */
export function resetTimers(): void {
  timersFire = false;
  for (const wake of sleepers) wake();
  sleepers.clear();
}

/** Lets a timer that is merely late fire before the fallback. */
const GRACE_MS = 20;

export function sleep(ms: number): Promise<unknown> {
  const timer = new Promise<void>((resolve) => {
    sleepers.add(resolve);
    setTimeout(() => {
      timersFire = true;
      sleepers.delete(resolve);
      resolve();
    }, ms);
  });
  if (timersFire) return timer;
  const animation = new Animation(new KeyframeEffect(null, null, Math.max(ms, 0) + GRACE_MS));
  animation.play();
  return Promise.race([timer, animation.finished]);
}

/** Resolves after the next frame, by when scroll handlers and observers have run. */
export function nextFrame(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    // A tab in the background draws no frames.
    void sleep(100).then(() => resolve());
  });
}
