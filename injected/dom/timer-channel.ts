// Synchronous messages between the page script and the timer tracker, which runs in the page's own world.
// They are events of `performance`, which the worlds share, and whose listeners `document.open()` keeps.
import type { TimerScope } from "../../lib/generated/functions.js";

interface Messages {
  /** An action begins. */
  action: null;
  query: { scope: TimerScope; maxDelay: number };
  /** The reply to a query, if it has a match: milliseconds from now. */
  due: number;
}

const [target, Message, { parse, stringify }] = [performance, CustomEvent, JSON];

export function postMessage<Type extends keyof Messages>(type: Type, value: Messages[Type]): void {
  target.dispatchEvent(new Message(`followspot-${type}`, { detail: stringify(value) }));
}

export function onMessage<Type extends keyof Messages>(
  type: Type,
  listener: (value: Messages[Type]) => void,
): void {
  target.addEventListener(`followspot-${type}`, (event) => listener(parse((event as CustomEvent).detail)));
}
