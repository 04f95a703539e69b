// One driver's share of the soak: recorded runs of random calls, each judged as it ends.
import { setTimeout as sleep } from "node:timers/promises";
import type { BrowserMember } from "openai/helpers/browser";
import { schemaFaults } from "../../__test__/support/schema.js";
import { type Tools, toolsOf } from "../../__test__/support/tools.js";
import type * as Followspot from "../../lib/index.js";
import { ADDITIONAL, nextCall, type Situation } from "./calls.js";
import type { Random } from "./random.js";

/** The built package, as users get it. */
export const followspot = (await import(
  new URL("../../dist/index.js", import.meta.url).href
)) as typeof Followspot;

export const TIMEOUTS = { action: 5000, navigation: 5000, loading: 700, usable: 200 };
/** A call that is this far past its deadline has hung. */
const SLACK_MS = 5000;
const CALLS_PER_RUN = 50;
const CANCEL_ODDS = 15;

/** What all the agents have seen. */
export class Tally {
  calls = 0;
  failed = 0;
  runs = 0;
  steps = 0;
  slowest = 0;
  /** From each abort to its call's rejection, in ms. */
  readonly cancels: number[] = [];
  readonly errors = new Map<string, number>();
  readonly faults: string[] = [];

  fault(text: string): void {
    this.faults.push(text);
    console.error(`FAULT after ${this.calls} calls: ${text}`);
  }
}

export interface Setting {
  tally: Tally;
  addresses: Situation["addresses"];
  /** A page that behaves normally. */
  plain: string;
  dir: string;
  /** Called before each call is made. */
  onCall(random: Random): void;
}

export class Agent {
  readonly #driver: Followspot.FollowspotDriver;
  readonly #tools: Tools;
  readonly #random: Random;
  readonly #setting: Setting;
  #refs: string[] = [];

  constructor(driver: Followspot.FollowspotDriver, random: Random, setting: Setting) {
    this.#driver = driver;
    this.#tools = toolsOf(followspot.createBrowserToolset(driver, { additionalMembers: ADDITIONAL }));
    this.#random = random;
    this.#setting = setting;
  }

  async work(calls: number): Promise<void> {
    const { tally, dir } = this.#setting;
    for (let left = calls; left > 0; left -= CALLS_PER_RUN) {
      const run = await followspot.record(this.#driver, { task: "Wander", dir });
      for (let made = 0; made < Math.min(left, CALLS_PER_RUN); made++) await this.#randomCall();
      const recovered = await this.#recover();
      await this.#inTime("run.end", run.end(), TIMEOUTS.action);
      const { steps, status } = await followspot.readRun({ dir, id: run.id });
      const whole = run.recording && status === "success" && steps.length > 0;
      if (!whole || steps.some((step, at) => step.index !== at)) tally.fault(`run ${run.id} is incomplete`);
      for (const fault of schemaFaults(run.dir)) tally.fault(`run ${run.id}: ${fault}`);
      tally.runs += 1;
      tally.steps += steps.length;
      if (!recovered) return;
    }
  }

  async #randomCall(): Promise<void> {
    const { addresses, tally, onCall } = this.#setting;
    const tabs = this.#driver.state().tabs.map((tab) => tab.id);
    const [member, args] = nextCall(this.#random, { refs: this.#refs, tabs, addresses });
    tally.calls += 1;
    onCall(this.#random);
    const answer = await this.#call(
      member,
      args,
      this.#random.oneIn(CANCEL_ODDS) ? this.#random.below(60) : undefined,
    );
    if (answer?.ok !== false) return;
    const kind = answer.text.replace(/\[e\d+\]( [\w-]+)?( "[^"]*")?|\d+/g, "_").split(/[.,\n]/, 1)[0] ?? "";
    tally.failed += 1;
    tally.errors.set(kind, (tally.errors.get(kind) ?? 0) + 1);
  }

  /** The SDK throws if `state()` or a result breaks its rules, and hides an error that is not a `BrowserError`. */
  async #call(member: BrowserMember, args: object, cancelAfter?: number) {
    const { tally } = this.#setting;
    const what = `${member} ${JSON.stringify(args)}`;
    const controller = new AbortController();
    const timer =
      cancelAfter === undefined
        ? undefined
        : setTimeout(() => controller.abort({ at: performance.now() }), cancelAfter);
    try {
      const [started, calling] = [
        performance.now(),
        this.#tools.call(member, args, { signal: controller.signal }),
      ];
      const answer = await this.#inTime(what, calling, TIMEOUTS.action);
      tally.slowest = Math.max(tally.slowest, performance.now() - started);
      if (answer?.text === "Browser operation failed." || answer?.text.isWellFormed() === false) {
        tally.fault(`${what} answered ${JSON.stringify(answer.text)}`);
      }
      this.#refs = answer?.text.match(/(?<=\[)e\d+(?=\])/g) ?? this.#refs;
      return answer;
    } catch (error) {
      if (error === controller.signal.reason)
        tally.cancels.push(performance.now() - (error as { at: number }).at);
      else tally.fault(`${what} threw ${String(error)}`);
      return undefined;
    } finally {
      clearTimeout(timer);
    }
  }

  async #inTime<T>(what: string, work: Promise<T>, deadline: number): Promise<T | undefined> {
    const { tally } = this.#setting;
    const done = new AbortController();
    const hung = sleep(deadline + SLACK_MS, undefined, done).then(() => void tally.fault(`${what} hung`));
    try {
      return await Promise.race([work, hung]);
    } finally {
      done.abort();
    }
  }

  /** Whatever has happened, a navigation must recover the tab. A kill or a busy machine may fail some attempts. */
  async #recover(): Promise<boolean> {
    const answers: unknown[] = [];
    while (answers.length < 5) {
      const answer = await this.#call("navigate", { url: this.#setting.plain });
      if (answer?.ok && answer.text.includes("Order")) return true;
      answers.push(answer?.text);
    }
    this.#setting.tally.fault(`a driver did not recover: ${JSON.stringify(answers)}`);
    return false;
  }
}
