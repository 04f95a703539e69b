// Runs in the page's own world, since no other can see its timers, and tells the page script when the
// next is due. A page that tampers with it can only change how long it is waited for, within fixed bounds.
import type { TimerScope } from "../../lib/generated/functions.js";
import { intercept } from "../dom/intercept.js";
import { onMessage, postMessage } from "../dom/timer-channel.js";

/** A callback that has been scheduled again this often, with no input in between, is a clock or a poller. */
const REPEATS = 2;
const MAX_CALLBACKS = 1000;

/** What is known of the timers with one delay and one source text. */
interface History {
  repeats: number;
  /** The action during or after which one last fired, unless another has been set since. */
  firedIn?: number;
}

interface Timer {
  due: number;
  delay: number;
  /** The action that it goes back to, through the timers that set it. */
  action: number;
  periodic: boolean;
}

// Frameworks and fake clocks replace these later.
const [now, afterMicrotasks] = [performance.now.bind(performance), queueMicrotask.bind(window)];
const sourceOf = Function.prototype.call.bind(Function.prototype.toString) as (of: unknown) => string;

const timers = new Map<unknown, Timer>();
const histories = new Map<string, History>();
let action = 0;
let running: Timer | undefined;

function historyOf(handler: unknown, delay: number): History {
  const key = `${delay} ${sourceOf(handler).length}`;
  if (histories.size > MAX_CALLBACKS) histories.clear();
  const history = histories.get(key) ?? { repeats: 0 };
  histories.set(key, history);
  return history;
}

function noteScheduled(history: History): void {
  if (history.firedIn === action) history.repeats++;
  else if (history.firedIn !== undefined && history.repeats < REPEATS) history.repeats = 0;
  delete history.firedIn;
}

for (const name of ["setTimeout", "setInterval"]) {
  const isInterval = name === "setInterval";
  intercept(window, name, (set, self, values) => {
    const [handler, wanted, ...rest] = values;
    if (typeof handler !== "function") return Reflect.apply(set, self, values);
    const delay = Math.max(Number(wanted) || 0, 0);
    const history = historyOf(handler, delay);
    noteScheduled(history);
    // A poller and a click handler may share one `sleep`. An interval that input restarts is a blinking caret.
    const isForInput = !isInterval && window.event instanceof UIEvent;
    const periodic = history.repeats >= REPEATS && !isForInput;
    const timer = { due: now() + delay, delay, action: running?.action ?? action, periodic };

    function run(this: unknown, ...given: unknown[]): unknown {
      if (!isInterval) timers.delete(id);
      history.firedIn = action;
      running = timer;
      try {
        return Reflect.apply(handler as () => unknown, this, given);
      } finally {
        if (timers.has(id)) {
          noteScheduled(history);
          Object.assign(timer, { due: now() + delay, periodic: true });
        }
        // Code that awaits this timer continues in a microtask.
        afterMicrotasks(() => (running = undefined));
      }
    }
    const id: unknown = Reflect.apply(set, self, [run, delay, ...rest]);
    timers.set(id, timer);
    return id;
  });
}
for (const name of ["clearTimeout", "clearInterval"]) {
  intercept(window, name, (clear, self, values) => {
    timers.delete(values[0]);
    return Reflect.apply(clear, self, values);
  });
}

const SCOPES: Record<TimerScope, (timer: Timer) => boolean> = {
  all: () => true,
  nonPeriodic: (timer) => !timer.periodic,
  action: (timer) => !timer.periodic && timer.action === action,
};

onMessage("action", () => {
  action++;
  running = undefined;
});
onMessage("query", ({ scope, maxDelay }) => {
  let due = Infinity;
  for (const timer of timers.values()) {
    if (timer.delay <= maxDelay && SCOPES[scope](timer)) due = Math.min(due, timer.due);
  }
  if (due < Infinity) postMessage("due", due - now());
});
