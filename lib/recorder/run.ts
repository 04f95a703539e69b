import type { NativeRun } from "../../native/index.cjs";
import { messageOf } from "../core/errors.js";
import type { Flag, Notice, Step } from "../generated/recorder.js";
import { encode } from "./environment.js";
import { describeTurn, type ModelResponse, type ModelTurn } from "./turn.js";
import { exportSpans, type OtelOptions } from "./otel.js";

/** A flag, and the step that raised it. */
export interface RunFlag extends Flag {
  stepId: string;
  stepIndex: number;
  /** The URL of the step's page, as it is stored. */
  url?: string;
}

/** Callbacks that follow a run as it is recorded. What they throw is reported once, and stops nothing. */
export interface RunListeners {
  /** Called with each flag as it is raised. */
  onFlag?: (flag: RunFlag, step: Step) => unknown;
  /** Called with each step, redacted as it is stored. In eager mode its `decidedBy` is added to the disk later. */
  onStep?: (step: Step) => unknown;
}

/** @internal */
export interface RunSetup extends RunListeners {
  otel: OtelOptions | undefined;
  /** Releases the browser. */
  release: () => unknown;
}

/** How many of each severity `flags` keeps. The disk and `onFlag` get them all. */
const MAX_FLAGS = 1000;

/** One agent task that is being recorded. Nothing that goes wrong with the recording makes a method throw. */
export class Run implements AsyncDisposable {
  /** The run's id, which names its folder. It is empty where policy forbids recording. */
  readonly id: string;
  /** The run's own folder. It is empty where policy forbids recording. */
  readonly dir: string;
  readonly #handle: NativeRun | undefined;
  readonly #setup: RunSetup;
  readonly #flags: RunFlag[] = [];
  readonly #counts = { low: 0, medium: 0, high: 0, critical: 0 };
  readonly #warned = new Set<string>();
  #stored: boolean;
  #ended: Promise<void> | undefined;

  /** @internal */
  constructor(handle: NativeRun | undefined, setup: RunSetup) {
    this.#handle = handle;
    this.#setup = setup;
    this.#stored = handle !== undefined;
    this.id = handle?.id ?? "";
    this.dir = handle?.dir ?? "";
  }

  /** Whether steps are being stored, or were until the end. If not, stderr has said why. */
  get recording(): boolean {
    this.takeNotices();
    return this.#stored;
  }

  /** The flags so far. Those of the page that is open are all here by the time that `confirm` is called. */
  get flags(): readonly RunFlag[] {
    this.takeNotices();
    return [...this.#flags];
  }

  /** Consumes `runner.iterate(...)`, notes each model turn, and resolves to the final response. */
  async follow<R extends ModelResponse>(turns: AsyncIterable<ModelTurn<R>>): Promise<R> {
    if (typeof turns?.[Symbol.asyncIterator] !== "function") {
      throw new TypeError("follow takes runner.iterate(...), not runner.run(...)");
    }
    for await (const turn of turns) {
      void this.#warnOnError("a turn was not noted", () => this.#handle?.turn(encode(describeTurn(turn))));
      if (!turn.final) continue;
      await this.settle();
      return turn.response;
    }
    throw new Error("The turns ended without a final response");
  }

  /** Adds a note of your own. */
  note(text: string): void {
    this.#handle?.note(String(text));
  }

  /** Adds an `error` step. With a CSS selector, the step says why acting on that element may have failed. */
  async reportError(error: unknown, selector?: string): Promise<void> {
    if (this.#ended) return;
    await this.#warnOnError("an error was not recorded", () =>
      this.#handle?.reportError(messageOf(error), selector),
    );
  }

  /**
   * Resolves when the open pages have been scanned, and every step so far is in `flags` and on the disk.
   * `createBrowserToolset` does this before it calls your `confirm`.
   */
  async settle(): Promise<void> {
    await (this.#ended ?? this.#warnOnError("a scan failed", () => this.#handle?.settle()));
    this.takeNotices();
  }

  /** Ends the run. Only the first call counts. A run that lost its browser ends as `failed`. */
  end(status: "success" | "failed" = "success"): Promise<void> {
    if (status !== "success" && status !== "failed") {
      return Promise.reject(new TypeError('status must be "success" or "failed"'));
    }
    return (this.#ended ??= this.#finish(status));
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.end();
  }

  async #finish(status: "success" | "failed"): Promise<void> {
    const { otel, release } = this.#setup;
    const ending = (): Promise<string | null> | undefined =>
      this.#handle?.end(status === "failed", otel !== undefined);
    const spans = await this.#warnOnError("the run was not ended", ending);
    this.takeNotices();
    await this.#warnOnError("the browser was not let go", release);
    if (otel && spans) await this.#warnOnError("spans were not exported", () => exportSpans(otel, spans));
  }

  /** @internal Resolves when the browser has gone. Until then it keeps the process alive. */
  async disconnected(): Promise<void> {
    await this.#handle?.disconnected();
  }

  /** @internal */
  stopWatching(): void {
    this.#handle?.stopWatching();
  }

  /** @internal */
  takeNotices(): void {
    for (const notice of JSON.parse(this.#handle?.takeNotices() ?? "[]") as Notice[]) {
      if ("step" in notice) this.#emit(notice.step);
      else if ("warning" in notice) this.warn(notice.warning);
      else {
        this.#stored = false;
        this.warn(notice.stopped);
      }
    }
  }

  #emit(step: Step): void {
    const { onFlag, onStep } = this.#setup;
    const origin = { stepId: step.id, stepIndex: step.index, ...(step.url && { url: step.url }) };
    const flags = step.flags.map((flag) => ({ ...flag, ...origin }));
    for (const flag of flags) if (++this.#counts[flag.severity] <= MAX_FLAGS) this.#flags.push(flag);
    void this.#warnOnError("onStep threw", () => onStep?.(step));
    for (const flag of flags) void this.#warnOnError("onFlag threw", () => onFlag?.(flag, step));
  }

  async #warnOnError<T>(what: string, work: () => T): Promise<Awaited<T> | undefined> {
    try {
      return await work();
    } catch (error) {
      this.warn(what, error);
      return undefined;
    }
  }

  /** @internal Prints each warning once. */
  warn(what: string, error?: unknown): void {
    if (this.#warned.has(what)) return;
    this.#warned.add(what);
    process.stderr.write(`followspot: ${what}${error === undefined ? "" : `: ${messageOf(error)}`}\n`);
  }
}
