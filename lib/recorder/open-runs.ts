// The runs that are recording each driver.
import type { NativeDriver } from "../../native/index.cjs";
import type { Run } from "./run.js";

const open = new WeakMap<object, Set<Run>>();

export function runsOf(driver: { handle: NativeDriver }): Set<Run> {
  const known = open.get(driver);
  if (known) return known;
  const runs = new Set<Run>();
  open.set(driver, runs);
  // A browser that the application closes has not been lost.
  const close = driver.handle.close.bind(driver.handle);
  driver.handle.close = () => {
    for (const run of runs) run.stopWatching();
    return close();
  };
  return runs;
}

/** Resolves when each of the driver's runs has all its flags so far. */
export async function settleRuns(driver: object): Promise<void> {
  await Promise.all(Array.from(open.get(driver) ?? [], (run) => run.settle()));
}
