// `npm run bench -- [row...]`: times followspot beside its peers and prints markdown.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { parseArgs } from "node:util";
import { fail } from "../scripts/lib/shell.mjs";
import { agentBrowser } from "./contenders/agent-browser.js";
import { bareCdp } from "./contenders/bare-cdp.js";
import { call, type Contender } from "./contenders/contender.js";
import { followspot } from "./contenders/followspot.js";
import { playwright } from "./contenders/playwright.js";
import type { Bench, Column, Result, Rows } from "./measure.js";
import { actions } from "./rows/actions.js";
import { host } from "./rows/host.js";
import { reads } from "./rows/reads.js";
import { recorder } from "./rows/recorder.js";
import { remote } from "./rows/remote.js";
import { transfers } from "./rows/transfers.js";
import { Site } from "./site.js";
import { tables } from "./table.js";

const ROWS: Rows = { ...reads, ...actions, ...host, ...remote, ...recorder, ...transfers };

const USAGE = `Usage: npm run bench -- [row...] [options]

  --rounds <n>     timed rounds for each row, in place of its own number
  --peers <a,b>    only these beside followspot: playwright, agent-browser, puppeteer, steplight, bare; or none
  --chrome <path>  the browser that everyone uses (default: CHROME_PATH, else chromium or google-chrome)
  --no-build       time what is in dist/ and native/ now, in place of making a release build

Rows: ${Object.keys(ROWS).join(" ")}`;

const text = { type: "string" } as const;
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    rounds: text,
    peers: text,
    chrome: text,
    "no-build": { type: "boolean" },
    help: { type: "boolean" },
  },
});
if (options.help || positionals.some((row) => !(row in ROWS))) fail(USAGE);

const chromePath =
  options.chrome ??
  process.env.CHROME_PATH ??
  ["chromium", "google-chrome"]
    .flatMap((name) => `${process.env.PATH}`.split(delimiter).map((folder) => join(folder, name)))
    .find(existsSync) ??
  fail("Name a browser with --chrome.");

const scratch = mkdtempSync(join(tmpdir(), "followspot-bench-"));
const STARTERS: [Column, () => Promise<Contender>][] = [
  ["followspot", () => followspot(chromePath, { maxReadChars: Infinity })],
  ["Playwright", () => playwright(chromePath)],
  ["agent-browser", () => agentBrowser(chromePath, scratch)],
  ["bare CDP", () => bareCdp(chromePath, scratch)],
];
const started: Contender[] = [];

const bench: Bench = {
  site: await Site.start(),
  chromePath,
  scratch,
  rounds: (usual) => Number(options.rounds ?? usual),
  wants: (column) =>
    column === "followspot" ||
    (options.peers?.split(",").some((peer) => column.toLowerCase().startsWith(peer)) ?? true),
  async contenders() {
    if (started.length > 0) return started;
    for (const [column, start] of STARTERS) if (bench.wants(column)) started.push(await start());
    return started;
  },
};

function setting(): string {
  const version = (name: string): string =>
    `${name} ${JSON.parse(readFileSync(new URL(`node_modules/${name}/package.json`, import.meta.url), "utf8")).version}`;
  return [
    execFileSync(chromePath, ["--version"], { encoding: "utf8", stdio: "pipe" }).trim(),
    `Node ${process.versions.node}`,
    ...["playwright-core", "agent-browser", "puppeteer-core"].map(version),
    `${availableParallelism()} cores of ${cpus()[0]?.model}`,
  ].join("; ");
}

const results: Result[] = [];
// An interrupted run still shows what it has, and the exit handlers end the peers.
for (const signal of ["SIGINT", "SIGTERM"]) {
  process.prependListener(signal, () => {
    console.log(`Interrupted.\n\n${tables(results)}`);
    process.exit(1);
  });
}
for (const name of positionals.length > 0 ? positionals : Object.keys(ROWS)) {
  console.error(`${name}, at ${Math.round(process.uptime())} s`);
  try {
    for await (const result of ROWS[name]!(bench)) results.push(result);
    // A large page left open would collect its garbage during the next row.
    for (const who of started) await call(who, "navigate", { url: bench.site.form });
  } catch (error) {
    results.push({ name, figure: String(error).split("\n")[0]!, failed: true });
    process.exitCode = 1;
  }
}
// A slow time is a result; a wrong answer of ours is a failure.
if (results.some((result) => "times" in result && typeof result.times.followspot === "string"))
  process.exitCode = 1;
console.log(`${setting()}\n\n${tables(results)}`);

await Promise.all(started.map((who) => who.close()));
await bench.site.server.close();
rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
