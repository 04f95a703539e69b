import type { BrowserToolset } from "openai/helpers/browser";
import { test as base, expect, type TestAPI } from "vitest";
import { createBrowserToolset, FollowspotDriver, record } from "./index.js";
import type {
  DriverOptions,
  LaunchOptions,
  RecordOptions,
  Run,
  Severity,
  Step,
  ToolsetOptions,
} from "./index.js";
import { failureReport, liveSteps, matchers } from "./testing/matchers.js";

/** What a test of `followspot/vitest` can ask for, and the options that `test.extend` can override. */
export interface FollowspotFixtures {
  /** An isolated driver: its own cookies and tabs, in the worker's browser. It is always recorded. */
  driver: FollowspotDriver;
  /** The SDK's toolset over `driver`, for `new ResponsesToolRunner({ browser })`. */
  browser: BrowserToolset;
  /** The recording of `driver`. Its task is the test's name, and it ends as `failed` if the test does. */
  run: Run;
  /** The options of `driver`. */
  driverOptions: DriverOptions;
  /** The options of `browser`. */
  toolsetOptions: ToolsetOptions;
  /** The options of `run`. Its analysis is always live, since the matchers read its flags. */
  recordOptions: Partial<Omit<RecordOptions, "analysis">>;
  /** How the worker's browser is started. Override it with `{ scope: "worker" }`. */
  launchOptions: Pick<LaunchOptions, "headless" | "chromePath" | "args">;
}

/** The matchers that importing `followspot/vitest` adds. They take the `run` fixture, or what `readRun` gives. */
export interface FollowspotMatchers {
  /** Passes if the run raised no flag, or with `severity`, none at or above it. */
  toHaveNoFlags(options?: { severity?: Severity }): void;
  /** Passes if the run loaded a page whose stored URL contains the text or matches the pattern. */
  toHaveVisited(url: string | RegExp): void;
}

declare module "vitest" {
  // oxlint-disable-next-line typescript/no-explicit-any -- It has to repeat vitest's own parameter.
  interface Matchers<T = any> extends FollowspotMatchers {}
}

expect.extend(matchers);

interface Inner {
  followspotHost: FollowspotDriver;
  followspotSession: { driver: FollowspotDriver; run: Run };
}

/** vitest's `test`, with the fixtures `driver`, `browser` and `run`. A test that names none starts no browser. */
export const test = base.extend<FollowspotFixtures & Inner>({
  launchOptions: [{}, { scope: "worker" }],
  driverOptions: {},
  toolsetOptions: {},
  recordOptions: {},

  followspotHost: [
    async ({ launchOptions }, use) => {
      const host = await FollowspotDriver.launch(launchOptions);
      await use(host);
      await host.close();
    },
    { scope: "worker" },
  ],

  followspotSession: async ({ followspotHost, driverOptions, recordOptions, task }, use) => {
    const driver = await followspotHost.isolated(driverOptions);
    try {
      const steps: Step[] = [];
      const run = await record(driver, {
        task: task.name,
        ...recordOptions,
        meta: { testFile: task.file.name, ...recordOptions.meta },
        analysis: "live",
        onStep(step) {
          steps.push(step);
          return recordOptions.onStep?.(step);
        },
      });
      liveSteps.set(run, steps);
      // The scans run in the background. Waiting for them after each call lets the matchers be synchronous.
      driver.afterCall = () => run.settle();

      await use({ driver, run });

      const failed = task.result?.state === "fail";
      if (failed) await run.reportError(task.result?.errors?.[0]?.message ?? "The test failed");
      await run.end(failed ? "failed" : "success");
      if (failed && run.recording) console.error(failureReport(run, steps));
    } finally {
      await driver.close();
    }
  },

  driver: ({ followspotSession }, use) => use(followspotSession.driver),
  run: ({ followspotSession }, use) => use(followspotSession.run),
  browser: ({ driver, toolsetOptions }, use) => use(createBrowserToolset(driver, toolsetOptions)),
}) as unknown as TestAPI<FollowspotFixtures>;

export { describe, expect } from "vitest";
