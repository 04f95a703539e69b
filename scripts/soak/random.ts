import { createHash } from "node:crypto";

/** A seeded random number generator. */
export class Random {
  readonly #seed: string;
  #drawn = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  /** A whole number from 0 up to, but not including, `bound`. */
  below(bound: number): number {
    return createHash("sha256").update(`${this.#seed}/${this.#drawn++}`).digest().readUInt32BE() % bound;
  }

  oneIn(odds: number): boolean {
    return this.below(odds) === 0;
  }

  pick<T>(choices: readonly T[]): T | undefined {
    return choices[this.below(choices.length || 1)];
  }

  weighted<T>(choices: readonly (readonly [weight: number, choice: T])[]): T {
    return this.pick(choices.flatMap(([weight, choice]) => Array<T>(weight).fill(choice))) as T;
  }
}
