// Checks the answer to one tool call against the application's own state.
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { expect } from "vitest";
import type { ToolOutput } from "../../../lib/testing.js";

/** What a call is meant to do. It has to be something that a person would see. */
export interface Effect {
  /** Reads the application's state, without the driver. */
  read(): unknown;
  /** The state once the call has taken effect. It may hold asymmetric matchers. */
  expected: unknown;
  /** False if the application refuses the call, so that the driver has to report a failure. */
  possible: boolean;
}

const SAYS_UNCHANGED = /\bnothing (on (the )?screen )?(has )?changed/i;
const SAYS_WAITING = /\bstill waiting\b/i;

/** How long an effect may take to reach the application's state. */
const EFFECT_TIMEOUT = 10_000;
/** How long an effect that should not happen is watched for. */
const NO_EFFECT_TIMEOUT = 700;
/** "Still waiting" was true if a request was unanswered this recently: the answer itself takes time. */
const WAITING_TOLERANCE = 1000;

/**
 * Makes the call, and requires that it is `ok` if and only if it took effect, and that it says neither "nothing
 * changed" nor "still waiting" untruly. An untrue answer fails the test but lets the task go on, so that one run
 * reports them all. Returns the answer's text.
 */
export async function judge(
  label: string,
  call: () => Promise<ToolOutput>,
  effect: Effect,
  server: { idleTime: number },
): Promise<string> {
  let state: unknown;
  const holds = async (): Promise<boolean> => {
    try {
      state = await effect.read();
    } catch (error) {
      // A read can fail while a page loads, or before a file exists. That is no proof that nothing happened.
      if (!effect.possible) throw error;
      state = String(error);
      return false;
    }
    return expect.toBeOneOf([effect.expected]).asymmetricMatch(state);
  };
  if (await holds()) throw new Error(`${label} proves nothing: the state is already ${inspect(state)}.`);

  const { ok, text } = await call();
  const { idleTime } = server;
  const immediate = await holds();
  const deadline = performance.now() + (effect.possible ? EFFECT_TIMEOUT : NO_EFFECT_TIMEOUT);
  let tookEffect = immediate;
  while (!tookEffect && performance.now() < deadline) tookEffect = await sleep(50).then(holds);

  const faults = [
    ok && !tookEffect && "reported success, but did not take effect",
    !ok && tookEffect && "reported failure, but took effect",
    immediate && SAYS_UNCHANGED.test(text) && "said that nothing changed, but it had",
    idleTime > WAITING_TOLERANCE &&
      SAYS_WAITING.test(text) &&
      `said that it was still waiting, but the server had been idle for ${Math.round(idleTime)} ms`,
  ].filter(Boolean);
  const evidence = `Answer: ${text}\nState: ${inspect(state)}\nWanted: ${inspect(effect.expected)}\n`;
  expect.soft(faults, `${label} ${faults.join(", and ")}.\n${evidence}`).toEqual([]);

  // The steps that follow depend on this one.
  if (tookEffect !== effect.possible)
    throw new Error(`${label} ${tookEffect ? "should not have taken" : "did not take"} effect.\n${evidence}`);
  return text;
}
