import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { readRun, recording } from "../../lib/index.js";
import type { RecordOptions, RecordSource, Run, Step, StoredRun } from "../../lib/index.js";
import { test as base } from "../support/index.js";
import { filesOf, schemaFaults } from "../support/schema.js";

export { filesOf };

/** Every byte of a folder. */
export const diskOf = (dir: string): string =>
  filesOf(dir)
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");

/** Holds a run's files to Steplight's schema. */
export function expectValid(dir: string): void {
  expect(schemaFaults(dir)).toEqual([]);
}

/** A step in a few words: its kind, and its selector or path. */
export function outline({ kind, targetSelector, request, url, error }: Step): string {
  const path = (address = "about:") => new URL(address).pathname;
  const what = request ? `${request.method} ${path(request.url)}` : (targetSelector ?? path(url));
  return `${kind} ${what}${error && kind !== "error" ? " failed" : ""}`.trim();
}

export const flagsOf = ({ steps }: StoredRun): string[] =>
  steps.flatMap((step) => step.flags.map((flag) => `${step.kind} ${flag.type} ${flag.severity}`));

/** Records a block, and reads the run back from the disk once it has passed the schema. */
export async function recordIn(
  dir: string,
  source: RecordSource,
  block: (run: Run) => unknown,
  options: Partial<RecordOptions> = {},
): Promise<StoredRun> {
  const id = await recording(
    source,
    { task: "a task", dir, ...options },
    async (run) => (await block(run), run.id),
  );
  const { encryptionKey, passphrase } = options;
  const stored = await readRun({ dir, id, encryptionKey, passphrase });
  expectValid(stored.dir);
  expect(stored.steps.map((step) => step.index)).toEqual(stored.steps.map((_, index) => index));
  return stored;
}

type Recorded = (block: (run: Run) => unknown, options?: Partial<RecordOptions>) => Promise<StoredRun>;

export const test = base.extend<{ recorded: Recorded }>({
  recorded: ({ driver, tmp }, use) => use((block, options) => recordIn(tmp, driver, block, options)),
});
