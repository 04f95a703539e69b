// The way from this world to the recorders. The page cannot reach it, so it can neither forge nor mute a report.
import type { WalkOptions } from "../../lib/generated/facts.js";
import type { PageReport } from "../../lib/generated/watch.js";
import { encode } from "../encode.js";

/** The names of the bindings that Rust has added, each with the walk that its recorder scans by. */
export const watchers = new Map<string, WalkOptions>();

export function report(what: PageReport): void {
  const json = encode(what);
  for (const binding of watchers.keys()) {
    (globalThis as unknown as Record<string, ((payload: string) => void) | undefined>)[binding]?.(json);
  }
}

/** The selectors of what is masked, as one; it matches nothing if there are none. */
export const masks = (): string =>
  [...watchers.values()].flatMap((walk) => walk.masks).join(",") || ":not(*)";
