// Sends reports to the recorders. The page cannot reach this world, so it can neither forge nor suppress one.
import type { WalkOptions } from "../../lib/generated/facts.js";
import type { PageReport } from "../../lib/generated/observe.js";
import { encode } from "../dom/json.js";

/** Each recorder's binding name, and the options of its scans. */
export const recorders = new Map<string, WalkOptions>();

export function report(what: PageReport): void {
  const json = encode(what);
  for (const binding of recorders.keys()) {
    (globalThis as unknown as Record<string, ((payload: string) => void) | undefined>)[binding]?.(json);
  }
}

/** The selectors of what is masked, as one; it matches nothing if there are none. */
export const masks = (): string =>
  [...recorders.values()].flatMap((walk) => walk.masks).join(",") || ":not(*)";
