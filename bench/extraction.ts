// `npm run bench:extraction -- <corpus> [part...]`: scores and times web fetch on a folder of articles.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { Readability } from "@mozilla/readability";
import { JSDOM, VirtualConsole } from "jsdom";
import { chromium } from "playwright-core";
import { FixtureServer } from "../__test__/support/server.js";
import { webFetch } from "../dist/index.js";
import { fail } from "../scripts/lib/shell.mjs";
import { FLAGS, VIEWPORT } from "./contenders/contender.js";
import { type Score, score, summarize } from "./extraction-score.js";
import { type Figure, median, timed } from "./measure.js";
import { number, tables } from "./table.js";

const USAGE = `Usage: npm run bench:extraction -- <corpus> [quality] [speed] [load] [--worst <n>] [--no-build]

<corpus> is a folder like Zyte's article-extraction-benchmark: ground-truth.json, and html/<id>.html.gz.
With no part named, only quality runs. --worst lists the n pages with the lowest scores.`;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { worst: { type: "string" }, "no-build": { type: "boolean" } },
});
const [folder = fail(USAGE), ...named] = positionals;
/** A lower score over the corpus is a regression. */
const MIN_F1 = 0.975;
/** Memory that grows by more than this factor under load is a leak. */
const MAX_GROWTH = 1.1;

const PARTS: Record<string, () => Promise<Figure[]>> = { quality, speed, load };
if (named.some((part) => !(part in PARTS))) fail(USAGE);

const truth: Record<string, { articleBody: string }> = JSON.parse(
  readFileSync(join(folder, "ground-truth.json"), "utf8"),
);
const server = await FixtureServer.start();
// The pages load nothing and run no script, so nothing leaves this machine.
const headers = { "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'" };
const pages = Object.entries(truth).map(([id, { articleBody }]) => {
  const body = gunzipSync(readFileSync(join(folder, "html", `${id}.html.gz`)));
  return { id, articleBody, url: server.route(`/${id}`, { headers, body }) };
});

/** A page that fails scores nothing, and is named. */
async function ours(url: string): Promise<string> {
  const result = await webFetch({ url }, { allowedDomains: ["127.0.0.1"], maxChars: Infinity });
  if (result.error) console.error(`${url}: ${result.details}`);
  return result.error ? "" : result.content;
}

async function inParallel(
  count: number,
  width: number,
  work: (index: number) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  const worker = async (): Promise<void> => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, worker));
}

function scored(name: string, scores: Score[]): Figure & { f1: number } {
  const { precision, recall, f1 } = summarize(scores);
  const figure = `${f1.toFixed(3)} (precision ${precision.toFixed(3)}, recall ${recall.toFixed(3)})`;
  return { name: `${name}, ${scores.length} pages`, figure, f1 };
}

async function quality(): Promise<Figure[]> {
  const scores: (Score & { id: string })[] = [];
  await inParallel(pages.length, 4, async (index) => {
    const { id, url, articleBody } = pages[index]!;
    scores.push({ id, ...score(await ours(url), articleBody) });
  });
  const all = scored("F1", scores);
  const worst = scores.map((one) => scored(one.id, [one])).toSorted((a, b) => a.f1 - b.f1);
  return [{ ...all, failed: all.f1 < MIN_F1 }, ...worst.slice(0, Number(options.worst ?? 0))];
}

/** The browser that web fetch has started, and every process under it. */
function browserProcesses(): { rssMb: number; args: string[] }[] {
  const table = execFileSync("ps", ["-axww", "-o", "pid=,ppid=,rss=,args="], { encoding: "utf8" });
  const rows = table.split("\n").map((row) => row.trim().split(/\s+/));
  const found = rows.filter(
    (row) => Number(row[1]) === process.pid && row.includes("--remote-debugging-pipe"),
  );
  for (const [pid] of found) found.push(...rows.filter(([, parent]) => parent === pid));
  return found.map(([, , rss, ...args]) => ({ rssMb: Number(rss) / 1024, args }));
}

async function speed(): Promise<Figure[]> {
  await ours(pages[0]!.url);
  // The peer gets the same browser that web fetch chose.
  const executablePath = browserProcesses()[0]!.args[0];
  const args = [...FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath, args });
  async function theirs(url: string): Promise<string> {
    const context = await browser.newContext({ viewport: VIEWPORT });
    const page = await context.newPage();
    await page.goto(url, { waitUntil: "domcontentloaded" });
    const html = await page.content();
    await context.close();
    const { window } = new JSDOM(html, { url, virtualConsole: new VirtualConsole() });
    return new Readability(window.document).parse()?.textContent ?? "";
  }

  const sides = [ours, theirs].map((read) => ({ read, times: [] as number[], scores: [] as Score[] }));
  for (const { url } of pages.slice(0, 5)) for (const { read } of sides) await read(url);
  for (const [index, { url, articleBody }] of pages.entries()) {
    for (const { read, times, scores } of index % 2 ? sides.toReversed() : sides) {
      // What one side leaves running, such as the start of web fetch's spare tab, must not slow the other.
      await sleep(150);
      const [ms, text] = await timed(() => read(url));
      times.push(ms);
      scores.push(score(text, articleBody));
    }
  }
  await browser.close();
  const mean = (times: number[]): number => times.reduce((a, b) => a + b) / times.length;
  const ratios = Object.entries({ median, mean }).map(([name, average]): Figure => {
    const [us, them] = sides.map(({ times }) => average(times)) as [number, number];
    const figure = `${number(us)} ms against ${number(them)} ms: ${(them / us).toFixed(2)}x`;
    return {
      name: `Warm fetch against Playwright, jsdom and Readability, ${name}`,
      figure,
    };
  });
  return [
    ...ratios,
    scored("F1 of that peer", sides[1]!.scores),
    { name: "Browser", figure: `${executablePath}` },
  ];
}

async function load(): Promise<Figure[]> {
  let failures = 0;
  async function batch(count: number): Promise<{ node: number; browser: number; renderers: number }> {
    await inParallel(
      count,
      20,
      async (index) => (await ours(pages[index % pages.length]!.url)) || failures++,
    );
    await sleep(4000);
    globalThis.gc?.();
    const processes = browserProcesses();
    return {
      node: process.memoryUsage.rss() / 2 ** 20,
      browser: processes.reduce((sum, { rssMb }) => sum + rssMb, 0),
      renderers: processes.filter(({ args }) => args.includes("--type=renderer")).length,
    };
  }
  const samples = [await batch(100)];
  const [ms] = await timed(async () => {
    for (let round = 0; round < 5; round++) samples.push(await batch(100));
  });
  const trend = (key: "node" | "browser"): Figure => ({
    name: `Memory of ${key === "node" ? "Node" : "the browser"} after warming up, then after each 100`,
    figure: `${samples.map((sample) => Math.round(sample[key])).join(", ")} MB`,
    failed: samples.at(-1)![key] > samples[0]![key] * MAX_GROWTH,
  });
  const { renderers } = samples.at(-1)!;
  return [
    {
      name: "500 fetches, 20 at a time",
      figure: `${failures} failed, ${number(ms / 1000 - 20)} s`,
      failed: failures > 0,
    },
    { name: "Renderer processes left", figure: `${renderers}`, failed: renderers > 0 },
    trend("node"),
    trend("browser"),
  ];
}

const figures: Figure[] = [];
for (const part of named.length > 0 ? named : ["quality"]) figures.push(...(await PARTS[part]!()));
await server.close();
console.log(tables(figures));
process.exitCode = figures.some(({ failed }) => failed) ? 1 : 0;
