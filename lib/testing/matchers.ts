// What `followspot/vitest` asserts about a run, and what it prints when a test fails.
import type { Severity, Step } from "../generated/recorder.js";
import type { Run } from "../recorder/run.js";
import type { StoredRun } from "../recorder/stored.js";
import { flagLine, oneLine, stepLines, viewCommands } from "../recorder/timeline.js";

const SEVERITIES: readonly Severity[] = ["low", "medium", "high", "critical"];
const LAST_STEPS = 10;

/** The steps so far of each `run` fixture. */
export const liveSteps = new WeakMap<object, Step[]>();

/** Throws if nothing was recorded, so that neither a matcher nor its `.not` passes vacuously. */
function stepsOf(received: unknown): Step[] {
  const run = (received ?? {}) as Partial<Run & StoredRun>;
  if (run.recording === false) throw new Error("The run is not being recorded; stderr says why.");
  const steps = liveSteps.get(run) ?? run.steps;
  if (!Array.isArray(steps))
    throw new TypeError("Expected the `run` fixture, or what `await readRun()` gives.");
  return steps;
}

function flagLines(steps: Step[], lowest: Severity = "low"): string[] {
  return steps.flatMap(({ index, url = "", flags }) =>
    flags
      .filter(({ severity }) => SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(lowest))
      .map((flag) => `  ${flagLine(flag)}\n    at step ${index} ${oneLine(url)}`),
  );
}

interface Verdict {
  pass: boolean;
  message: () => string;
}

export const matchers = {
  toHaveNoFlags(received: unknown, { severity }: { severity?: Severity } = {}): Verdict {
    if (severity !== undefined && !SEVERITIES.includes(severity)) {
      throw new TypeError(`severity must be one of ${SEVERITIES.join(", ")}`);
    }
    const lines = flagLines(stepsOf(received), severity);
    if ((received as Partial<StoredRun>).meta?.analyzed === false) {
      throw new Error("The run has not been analyzed, so it has no flags yet. Call `analyze()` first.");
    }
    const level = severity ? ` at ${severity} or above` : "";
    return lines.length === 0
      ? { pass: true, message: () => `Expected a flag${level}, but the run raised none.` }
      : { pass: false, message: () => `Expected no flags${level}, but the run raised:\n${lines.join("\n")}` };
  },

  toHaveVisited(received: unknown, url: string | RegExp): Verdict {
    if (!(url instanceof RegExp) && (typeof url !== "string" || url === "")) {
      throw new TypeError("toHaveVisited takes part of an address, or a RegExp");
    }
    const pages = stepsOf(received).filter(({ kind }) => kind === "navigate" || kind === "page_read");
    const visited = [...new Set(pages.flatMap((step) => step.url ?? []))];
    const pass = visited.some((page) =>
      typeof url === "string" ? page.includes(url) : page.search(url) >= 0,
    );
    const list = visited.map((page) => `\n  ${oneLine(page)}`).join("") || " no page";
    return {
      pass,
      message: () => `Expected ${pass ? "no" : "a"} visit to ${url}, but the run visited:${list}`,
    };
  },
};

/** The last steps, every flag, and how to see the rest. */
export function failureReport(run: Run, steps: Step[]): string {
  const last = steps
    .slice(-LAST_STEPS)
    .map((step) => stepLines({ ...step, flags: [] }, steps[0]?.timestamp ?? 0));
  const flags = flagLines(steps);
  const { show, view } = viewCommands(run.id, run.dir);
  return [
    `Last steps (${last.length} of ${steps.length}):`,
    ...last,
    `Flags:${flags.length === 0 ? " none" : ""}`,
    ...flags,
    `See the run with:\n  ${show}\n  ${view}`,
  ].join("\n");
}
