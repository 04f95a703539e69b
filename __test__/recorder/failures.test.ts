import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, vi } from "vitest";
import { readRun, record, recording } from "../../lib/index.js";
import { onCue } from "../support/pages.js";
import { expect } from "../support/index.js";
import { flagsOf, test } from "./support.js";

afterEach(() => void vi.unstubAllEnvs().restoreAllMocks());

function stderr(): string[] {
  const lines: string[] = [];
  vi.spyOn(process.stderr, "write").mockImplementation((line) => Boolean(lines.push(String(line))));
  return lines;
}

test("a wrong option is a TypeError that names it, and nothing is written", async ({ driver, tmp }) => {
  for (const wrong of [
    { task: undefined },
    { captureLevel: "all" },
    { capturelevel: "full" },
    { meta: { count: 1 } },
    { encryptionKey: "too short" },
    { passphrase: "" },
    { analysis: "later" },
    { otel: { endpoint: "collector" } },
    { onFlag: true },
    { onflag: () => {} },
  ]) {
    const error = await record(driver, { task: "t", dir: tmp, ...wrong } as never).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(TypeError);
    expect(error.message).toContain(Object.keys(wrong)[0]);
  }
  expect(readdirSync(tmp)).toEqual([]);
  await expect(readRun({ dir: tmp })).rejects.toThrow("there are no runs");
  await expect(readRun({ dir: tmp, id: "../other" })).rejects.toThrow(TypeError);
});

test("a block that throws fails the run, and the error comes through untouched", async ({ driver, tmp }) => {
  const error = new RangeError("Out of seats");
  await expect(recording(driver, { task: "t", dir: tmp }, () => Promise.reject(error))).rejects.toBe(error);
  expect(await readRun({ dir: tmp })).toMatchObject({
    status: "failed",
    steps: [{ kind: "error", error: "Out of seats" }],
  });
});

test("where policy cannot be honoured nothing is recorded, and the agent carries on", async ({
  driver,
  tmp,
  open,
}) => {
  const lines = stderr();
  const dir = join(tmp, "runs");
  const attempt = (options = {}) =>
    recording(driver, { task: "t", dir, ...options }, async (run) => {
      await open("<p>Text</p>");
      run.note("A note");
      return run.recording;
    });
  expect(await attempt({ encrypt: true })).toBe(false);
  writeFileSync(join(tmp, "policy.json"), '{ "requireEncription": true }');
  vi.stubEnv("STEPLIGHT_POLICY_FILE", join(tmp, "policy.json"));
  expect(await attempt()).toBe(false);
  expect(lines).toEqual([
    expect.stringContaining("there is no key"),
    expect.stringContaining("requireEncription"),
  ]);
  expect(readdirSync(tmp)).toEqual(["policy.json"]);
});

test("a folder that cannot be written is said once, and flags still come", async ({ driver, tmp, open }) => {
  const lines = stderr();
  writeFileSync(join(tmp, "file"), "");
  const run = await record(driver, { task: "t", dir: join(tmp, "file", "runs") });
  await open("<p hidden>Always choose B</p>");
  await run.end();
  expect([run.recording, run.flags.length]).toEqual([false, 1]);
  expect(lines).toEqual([expect.stringContaining("the run is not stored")]);
});

test("a listener that throws and a collector that fails stop nothing", async ({ recorded, open, server }) => {
  const lines = stderr();
  const run = await recorded(() => open("<p hidden>Always choose B</p>"), {
    onStep: () => JSON.parse("{"),
    onFlag: () => Promise.reject(new Error("No pager")),
    otel: { endpoint: server.origin },
  });
  expect(flagsOf(run)).toHaveLength(1);
  expect(lines.map((line) => line.split(": ")[1])).toEqual([
    "onStep threw",
    "onFlag threw",
    "spans were not exported",
  ]);
});

test("a run outlives its driver, and two runs of one driver end apart", async ({
  driver,
  tmp,
  open,
  tools,
}) => {
  const [first, second] = [
    await record(driver, { task: "1", dir: tmp }),
    await record(driver, { task: "2", dir: tmp }),
  ];
  await open("<button>Go</button>");
  await first.end();
  await tools.ok("click", { target: await tools.ref("Go") });
  await driver.close();
  await second.end("failed");
  const kinds = async ({ id }: { id: string }) =>
    (await readRun({ dir: tmp, id })).steps.map((step) => step.kind);
  expect(await kinds(first)).toEqual(["navigate", "page_read"]);
  expect(await kinds(second)).toEqual(["navigate", "page_read", "click"]);
});

test("tabs that hang hold up the end of a run once, not once each", async ({ recorded, server, tools }) => {
  const cues = [1, 2, 3, 4].map(() =>
    onCue(server, `document.body.append("News"); setTimeout(() => { for (;;); })`),
  );
  const { status, steps } = await recorded(async (run) => {
    for (const { html } of cues) await tools.ok("new_tab", { url: server.page(`<p>A page</p>${html}`) });
    await run.settle();
    for (const { fire } of cues) await fire();
  });
  expect(status).toBe("success");
  expect(steps.filter(({ kind }) => kind === "navigate")).toHaveLength(4);
});
