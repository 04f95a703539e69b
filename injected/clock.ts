// Waiting. A document that is sandboxed without scripts fires no timer and calls no listener, not
// even ours; but an animation still ends there.

let timersFire = false;
setTimeout(() => (timersFire = true));

/** Whether the document is known to run callbacks. */
export const runsScripts = (): boolean => timersFire;

const waiting = new Set<() => void>();

/** Rust has cancelled a hung page's timers, ours among them, and has scripts switched off for now. */
export function timersLost(): void {
  timersFire = false;
  for (const wake of waiting) wake();
  waiting.clear();
}

/** Gives a timer that is merely late the chance to come first. */
const GRACE_MS = 20;

export function sleep(ms: number): Promise<unknown> {
  const timer = new Promise<void>((resolve) => {
    waiting.add(resolve);
    setTimeout(() => {
      timersFire = true;
      waiting.delete(resolve);
      resolve();
    }, ms);
  });
  if (timersFire) return timer;
  const animation = new Animation(new KeyframeEffect(null, null, Math.max(ms, 0) + GRACE_MS));
  animation.play();
  return Promise.race([timer, animation.finished]);
}
