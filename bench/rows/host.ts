// What the driver costs the process that hosts it: start-up, memory, and the event loop.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { agentBrowser } from "../contenders/agent-browser.js";
import { call, FLAGS, open } from "../contenders/contender.js";
import { drive, followspot } from "../contenders/followspot.js";
import { type Bench, check, type Column, median, medians, type Rows, takeTurns } from "../measure.js";
import { timed, type Trial } from "../measure.js";
import { number } from "../table.js";
import { formTask } from "./actions.js";

const run = promisify(execFile);
const HEADLESS_SHELL = process.env.HEADLESS_SHELL_PATH ?? "/usr/bin/chromium-headless-shell";

interface Report {
  ms: number;
  bytes: number;
  title: string;
  chars: number;
}

async function fresh(library: Column, executablePath: string, url: string, read = false): Promise<Report> {
  const script = fileURLToPath(new URL("../fresh-process.mjs", import.meta.url));
  const task = JSON.stringify({ library, executablePath, args: FLAGS, url, read });
  return JSON.parse((await run(process.execPath, [script, task])).stdout);
}

function startTrials(bench: Bench, ours: string, theirs: string): [Column, Trial][] {
  const inNode = (library: Column, path: string): [Column, Trial] => [
    library,
    async () => {
      const { ms, title } = await fresh(library, path, bench.site.form);
      check(title === "Order", `the title is ${title}`);
      return ms;
    },
  ];
  const daemon: Trial = async () => {
    const [ms, who] = await timed(async () => {
      const started = await agentBrowser(theirs, bench.scratch);
      await call(started, "navigate", { url: bench.site.form });
      return started;
    });
    check((await who.evaluate("document.title").finally(who.close)) === "Order", "the title");
    return ms;
  };
  const trials: [Column, Trial][] = [
    inNode("followspot", ours),
    inNode("Playwright", theirs),
    inNode("Puppeteer", theirs),
    ["agent-browser", daemon],
  ];
  return trials.filter(([column]) => bench.wants(column));
}

const megabytes = (bytes: number): string => `${number(bytes / 2 ** 20)} MB`;

export const host: Rows = {
  async *launch(bench) {
    const name = "Import, launch and load a first page";
    const race = (ours: string, theirs: string) =>
      takeTurns(bench.rounds(7), startTrials(bench, ours, theirs));
    yield { name, times: await race(bench.chromePath, bench.chromePath) };
    if (!existsSync(HEADLESS_SHELL)) return;
    yield {
      name: `${name}: ours on the headless shell, the peers on the full browser`,
      times: await race(HEADLESS_SHELL, bench.chromePath),
    };
    yield { name: `${name}: all on the headless shell`, times: await race(HEADLESS_SHELL, HEADLESS_SHELL) };
  },

  async *memory(bench) {
    const url = bench.site.doc("genindex-all.html");
    const afterRead = async (library: Column, page: string): Promise<number> => {
      const { bytes, chars } = await fresh(library, bench.chromePath, page, true);
      check(chars > 40_000, `the read has ${chars} characters`);
      return bytes;
    };
    const ours = await afterRead("followspot", url);
    const figures = [`followspot ${megabytes(ours)}`];
    if (bench.wants("Playwright"))
      figures.push(`Playwright ${megabytes(await afterRead("Playwright", url))}`);
    if (bench.wants("agent-browser")) {
      const who = await agentBrowser(bench.chromePath, bench.scratch);
      await open(who, url).then(() => call(who, "read_page", {}));
      const { stdout } = await run("ps", ["-o", "rss=", "-p", `${who.pid}`]).finally(who.close);
      figures.push(`agent-browser's daemon ${megabytes(Number(stdout) * 1024)}`);
    }
    yield {
      name: "Resident memory above an idle Node, after a whole read of genindex-all.html",
      figure: figures.join("; "),
    };

    const small = await afterRead("followspot", bench.site.catalogue(1000));
    const large = await afterRead("followspot", bench.site.catalogue(10_000));
    yield {
      name: "The same after 5,000 and after 50,000 elements",
      figure: `${megabytes(small)} and ${megabytes(large)}`,
    };
  },

  async *"event-loop"(bench) {
    const who = (await bench.contenders())[0]!;
    await open(who, bench.site.doc("genindex-all.html"));
    const stalls: string[] = [];
    for (const member of ["read_page", "get_page_text", "find", "screenshot"] as const) {
      const longest: number[] = [];
      for (let round = 0; round < bench.rounds(5); round++) {
        const delay = monitorEventLoopDelay({ resolution: 1 });
        delay.enable();
        await setTimeout(3);
        await call(who, member, (member === "find" ? { query: "zipfile" } : {}) as never);
        await setTimeout(3);
        delay.disable();
        longest.push(delay.max / 1e6);
      }
      stalls.push(`\`${member}\` ${number(median(longest))} ms`);
    }
    yield {
      name: "Longest stall of the event loop in an unbounded call on genindex-all.html, the SDK's work included",
      figure: stalls.join("; "),
    };
  },

  async *isolated(bench) {
    const { driver, close } = await followspot(bench.chromePath);
    const together =
      (count: number): Trial =>
      async (round) => {
        const task = async (): Promise<void> => {
          const who = drive(await driver.isolated());
          await formTask(who, bench.site.form, round).finally(who.close);
        };
        return (await timed(() => Promise.all(Array.from({ length: count }, task))))[0];
      };
    const [one = 0, twenty = 0] = await medians(bench.rounds(3), [together(1), together(20)]).finally(close);
    yield {
      name: "Make an isolated driver, do the form task and close it: one, and 20 at once",
      figure: `${number(one)} and ${number(twenty)} ms`,
    };
  },
};
