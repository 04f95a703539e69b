// Runs on the disk, whichever SDK wrote them.
import { dirname } from "node:path";
import { callNative } from "../core/errors.js";
import type { Analysis, AnalyzeOptions, ReadRunOptions, RunHeader, Step } from "../generated/recorder.js";
import { native } from "../core/native.js";
import { encode, environment } from "./environment.js";

/** A run as it is stored. */
export interface StoredRun extends RunHeader {
  /** The run's own folder. */
  dir: string;
  steps: Step[];
  /** The page text of a `page_read` step, if any was stored. */
  snapshot(step: Pick<Step, "snapshotRef">): Promise<string | undefined>;
}

/** Reads a stored run, by default the one that started last. It may still be running. */
export async function readRun(options: ReadRunOptions = {}): Promise<StoredRun> {
  const env = environment();
  const run = JSON.parse(await callNative(() => native().readRun(encode(options), env))) as StoredRun;
  const same = encode({ ...options, dir: dirname(run.dir), id: run.id });
  const snapshot: StoredRun["snapshot"] = async ({ snapshotRef = "" }) =>
    (await callNative(() => native().readSnapshot(same, env, snapshotRef))) ?? undefined;
  // Not enumerable, so that the run stays plain data to JSON and to comparisons.
  return Object.defineProperty(run, "snapshot", { value: snapshot });
}

/** Flags the stored runs that were left unanalyzed, Steplight's Python SDK's included, and deletes their input. */
export async function analyze(options: AnalyzeOptions = {}): Promise<Analysis[]> {
  return JSON.parse(await callNative(() => native().analyze(encode(options), environment()))) as Analysis[];
}

/** Replaces each secret in `text` with `[REDACTED:<kind>]`, and leaves the rest as it is. */
export function redact(text: string): string {
  if (typeof text !== "string") throw new TypeError("redact takes a string");
  return native().redact(text) ?? text;
}
