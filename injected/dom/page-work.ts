// What the page's own scripts have scheduled.
import type { TimerScope } from "../../lib/generated/functions.js";
import { onMessage, postMessage } from "./timer-channel.js";

let reply: number | undefined;
onMessage("due", (ms) => (reply = ms));

/** The milliseconds until the page's next timer in `scope`, of those set for `maxDelay` at most. */
export function nextTimer(scope: TimerScope, maxDelay: number): number | null {
  reply = undefined;
  postMessage("query", { scope, maxDelay });
  // The page can forge the reply.
  return Number.isFinite(reply) ? Math.ceil(Math.min(Math.max(Number(reply), 0), maxDelay)) : null;
}

/** Whether the document loads code, as an application does. */
export const loadsScripts = (): boolean =>
  document.querySelector("script[src], script[type=module]") !== null;
