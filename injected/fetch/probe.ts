// Runs in the page's own world, since no other can see its timers. It tells web fetch how many
// milliseconds remain until the next one is due, and whether any script observes scrolling.
// A page that tampers with it can only change how long it is waited for, within fixed bounds.
import { intercept, onCall } from "../dom/intercept.js";

const due = new Map<unknown, number>();
const now = performance.now.bind(performance);
let observesScrolling = false;

for (const name of ["setTimeout", "setInterval"]) {
  intercept(window, name, (set, self, [handler, delay, ...rest]) => {
    const note = (id: unknown): unknown => due.set(id, now() + (Number(delay) || 0));
    function run(this: unknown, ...values: unknown[]): unknown {
      if (name === "setInterval") note(id);
      else due.delete(id);
      return Reflect.apply(handler as () => unknown, this, values);
    }
    const tracked = typeof handler === "function";
    const id: unknown = Reflect.apply(set, self, [tracked ? run : handler, delay, ...rest]);
    if (tracked) note(id);
    return id;
  });
}
for (const name of ["clearTimeout", "clearInterval"]) onCall(window, name, (id) => due.delete(id));
onCall(IntersectionObserver.prototype, "observe", () => (observesScrolling = true));
onCall(EventTarget.prototype, "addEventListener", (type) => (observesScrolling ||= type === "scroll"));

const report = (): [number | null, boolean] => {
  let soonest = Infinity;
  for (const time of due.values()) soonest = Math.min(soonest, time);
  const nextTimer = due.size > 0 ? Math.round(Math.max(soonest - now(), 0)) : null;
  return [nextTimer, observesScrolling || Boolean(window.onscroll)];
};
Object.defineProperty(window, "followspotProbe", { value: report });
