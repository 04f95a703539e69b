// A seeded chaos run: random calls over hostile pages, recorded, while renderers are killed and calls
// cancelled. The seed fixes each driver's choices, but not how the drivers interleave.
import { mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { descendants, killRenderers, procFile } from "../../__test__/support/renderers.js";
import { FixtureServer } from "../../__test__/support/server.js";
import type { FollowspotDriver } from "../../lib/index.js";
import { Agent, followspot, type Setting, Tally, TIMEOUTS } from "./agent.js";
import { Random } from "./random.js";
import { serve } from "./site.js";

const DRIVERS_PER_BROWSER = 4;
const KILL_ODDS = 100;
/** How much the last quarter's median memory may exceed the second's, in MB. */
const GROWTH_MB = 25;

const { values } = parseArgs({
  options: {
    calls: { type: "string", default: "10000" },
    drivers: { type: "string", default: "8" },
    seed: { type: "string", default: "1" },
    "no-build": { type: "boolean" },
  },
});
const [calls, count] = [Number(values.calls), Number(values.drivers)];
if (![calls, count].every((number) => Number.isInteger(number) && number > 0) || calls < 100) {
  throw new Error("--calls takes a whole number of at least 100, and --drivers one of at least 1.");
}
if (process.platform !== "linux") throw new Error("The soak reads /proc, so it runs only on Linux.");

const quantile = (numbers: number[], share: number): number =>
  numbers.toSorted((a, b) => a - b)[Math.floor((numbers.length - 1) * share)] ?? Number.NaN;
const descriptors = (): number => readdirSync("/proc/self/fd").length;

const dir = mkdtempSync(join(tmpdir(), "soak-"));
const scratch = (process.env.TMPDIR = join(dir, "tmp"));
mkdirSync(scratch);
// The runtime's own descriptors and threads come with the first driver, and stay.
await (await followspot.FollowspotDriver.launch()).close();
const [descriptorsBefore, processesBefore] = [descriptors(), descendants(process.pid)];

const [tally, server, started] = [new Tally(), await FixtureServer.start(), performance.now()];
const hosts: FollowspotDriver[] = [];
const [memory, seen] = [[] as number[], new Set<number>()];
let kills = 0;

function sample(): void {
  server.requests.length = 0;
  for (const pid of descendants(process.pid)) seen.add(pid);
  globalThis.gc?.();
  memory.push(process.memoryUsage.rss() / 2 ** 20);
  const seconds = (performance.now() - started) / 1000;
  if (memory.length % 4 === 0)
    console.log(`${tally.calls} calls, ${seconds.toFixed(0)} s, ${memory.at(-1)?.toFixed(0)} MB`);
}

const setting: Setting = {
  tally,
  addresses: serve(server),
  plain: server.url("/plain"),
  dir: join(dir, "runs"),
  onCall(random) {
    if (tally.calls % Math.floor(calls / 40) === 0) sample();
    if (!random.oneIn(KILL_ODDS)) return;
    const [host, which] = [random.pick(hosts), random.below(1000)];
    const one = (all: number[]): number[] => all.filter((_, at) => at === which % all.length);
    setTimeout(() => (kills += killRenderers(host?.pid, one)), random.below(40));
  },
};

const drivers: FollowspotDriver[] = [];
for (let index = 0; index < count; index++) {
  const options = {
    timeouts: TIMEOUTS,
    logging: { level: "off" as const },
    dialogs: index % 2 ? ("accept" as const) : async () => false,
  };
  const host = index % DRIVERS_PER_BROWSER ? hosts.at(-1) : undefined;
  const driver = await (host?.isolated(options) ?? followspot.FollowspotDriver.launch(options));
  drivers.push(driver);
  if (!host) hosts.push(driver);
}
await Promise.all(
  drivers.map((driver, index) =>
    new Agent(driver, new Random(`${values.seed}/${index}`), setting).work(
      Math.floor((calls + index) / count),
    ),
  ),
);

for (const pid of descendants(process.pid)) seen.add(pid);
const closing = performance.now();
await Promise.all(drivers.map((driver) => driver.close()));
const closeMs = performance.now() - closing;
await server.close();

function leftovers(): string[] {
  const alive = [...seen].filter(
    (pid) => !processesBefore.includes(pid) && procFile(pid, "cmdline").includes(scratch),
  );
  const extra = descriptors() - descriptorsBefore;
  return [
    ...alive.map((pid) => `process ${pid}`),
    ...readdirSync(scratch).map((name) => `temporary file ${name}`),
    ...(extra > 0 ? [`${extra} descriptors`] : []),
  ];
}
for (let tries = 0; tries < 100 && leftovers().length > 0; tries++) await sleep(100);
for (const left of leftovers()) tally.fault(`left over: ${left}`);

const [early, late] = [quantile(memory.slice(10, 20), 0.5), quantile(memory.slice(30), 0.5)];
if (!(late - early <= GROWTH_MB)) tally.fault("memory grew");

const ms = (share: number): string => quantile(tally.cancels, share).toFixed(1);
for (const [kind, times] of [...tally.errors].toSorted((a, b) => b[1] - a[1]))
  console.log(`${times}\t${kind}`);
console.log(`
seed        ${values.seed}
calls       ${tally.calls} on ${count} drivers in ${((closing - started) / 1000).toFixed(0)} s; ${tally.failed} answered with an error
slowest     ${tally.slowest.toFixed(0)} ms, with deadlines of ${TIMEOUTS.action} ms
cancelled   ${tally.cancels.length}: median ${ms(0.5)} ms, 99th percentile ${ms(0.99)} ms, longest ${ms(1)} ms
killed      ${kills} renderers
recorded    ${tally.runs} runs, ${tally.steps} steps
memory      ${early.toFixed(0)} MB in the second quarter, ${late.toFixed(0)} MB in the last
closed in   ${closeMs.toFixed(0)} ms
faults      ${tally.faults.length}`);

if (tally.faults.length > 0) console.error(`The runs are kept in ${dir}.`);
else rmSync(dir, { recursive: true });
process.exit(tally.faults.length > 0 ? 1 : 0);
