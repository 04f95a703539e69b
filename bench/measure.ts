// How a row is measured.
import type { Contender } from "./contenders/contender.js";
import type { Site } from "./site.js";

export const PEERS = ["Playwright", "agent-browser", "Puppeteer", "steplight-sdk"] as const;
export const COLUMNS = ["followspot", ...PEERS, "bare CDP"] as const;
export type Column = (typeof COLUMNS)[number];

/** Median milliseconds side by side. A string says why a contender has no time. */
export interface Comparison {
  name: string;
  times: Partial<Record<Column, number | string>>;
}

/** Any other figure. */
export interface Figure {
  name: string;
  figure: string;
  /** Whether the figure shows a fault, such as a leak. */
  failed?: boolean;
}

export type Result = Comparison | Figure;

/** What a row has to work with. */
export interface Bench {
  site: Site;
  chromePath: string;
  /** A folder that is removed at the end. */
  scratch: string;
  /** followspot first, then the others that were asked for. Each is started once. */
  contenders(): Promise<Contender[]>;
  /** The number of timed rounds, for a row whose default is `usual`. */
  rounds(usual: number): number;
  wants(column: Column): boolean;
}

/** Rows by the name that selects them on the command line. */
export type Rows = Record<string, (bench: Bench) => AsyncIterable<Result>>;

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return (sorted[Math.floor(middle)]! + sorted[Math.ceil(middle)]!) / 2;
}

export async function timed<T>(work: () => T | Promise<T>): Promise<[ms: number, value: T]> {
  const start = performance.now();
  const value = await work();
  return [performance.now() - start, value];
}

/** Does one round, checks its result, and returns the milliseconds that count. */
export type Trial = (round: number) => Promise<number>;

/**
 * Runs the trials in turns, starting each round with another one, after a round that is not counted.
 * A trial that throws drops out, and its result is the error.
 */
export async function takeTurns<K extends string>(
  rounds: number,
  trials: [K, Trial][],
): Promise<Partial<Record<K, number | string>>> {
  const samples = new Map(trials.map(([key]) => [key, [] as number[]]));
  const results: Partial<Record<K, number | string>> = {};
  for (let round = 0; round <= rounds; round++) {
    const first = round % trials.length;
    for (const [key, trial] of [...trials.slice(first), ...trials.slice(0, first)]) {
      if (key in results) continue;
      try {
        const ms = await trial(round);
        if (round > 0) samples.get(key)!.push(ms);
      } catch (error) {
        results[key] = error instanceof Error ? error.message : String(error);
      }
    }
  }
  for (const [key, values] of samples) results[key] ??= median(values);
  return results;
}

/** The medians of trials that must all succeed, in their order. */
export async function medians(rounds: number, trials: Trial[]): Promise<number[]> {
  const results = await takeTurns(
    rounds,
    trials.map((trial, index) => [`${index}`, trial]),
  );
  return trials.map((_, index) => {
    const result = results[index];
    if (typeof result !== "number") throw new Error(result);
    return result;
  });
}

interface Race {
  name: string;
  rounds?: number;
  /** Who can do this work; by default everyone. */
  among?: (contender: Contender) => boolean;
  /** Prepares a contender, untimed, and returns its trial. */
  prepare(contender: Contender): Promise<Trial>;
}

/** One piece of work, done by each contender in turn. */
export async function race(bench: Bench, { name, rounds = 30, among, prepare }: Race): Promise<Comparison> {
  const trials = (await bench.contenders()).filter(among ?? Boolean).map((contender): [Column, Trial] => {
    let trial: Trial | undefined;
    return [contender.name, async (round) => (trial ??= await prepare(contender))(round)];
  });
  return { name, times: await takeTurns(bench.rounds(rounds), trials) };
}

/** Fails a trial whose result is wrong. */
export function check(right: unknown, what: string): asserts right {
  if (!right) throw new Error(`wrong result: ${what}`);
}
