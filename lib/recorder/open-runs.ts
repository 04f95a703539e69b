// The runs that are recording each driver.
import type { Run } from "./run.js";

const open = new WeakMap<object, Set<Run>>();

export function runsOf(driver: object): Set<Run> {
  const runs = open.get(driver) ?? new Set();
  open.set(driver, runs);
  return runs;
}

/** Resolves when each of the driver's runs has all its flags so far. */
export async function settleRuns(driver: object): Promise<void> {
  await Promise.all(Array.from(open.get(driver) ?? [], (run) => run.settle()));
}
