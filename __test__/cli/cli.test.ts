// The command line, run from the built package.
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readRun } from "../../lib/index.js";
import { root } from "../../scripts/lib/shell.mjs";
import { type Child, start } from "../support/child.js";
import { test as base, describe, expect } from "../support/index.js";
import { closedPort } from "../support/sockets.js";
import { RunningBrowser } from "../support/running-browser.js";

const main = join(root, "dist", "cli", "main.js");
const ESCAPE = "\u001b";

const test = base.extend<{ cli: (args: string[], env?: NodeJS.ProcessEnv) => Child }>({
  cli: async ({ tmp }, use) => {
    const children: Child[] = [];
    await use((args, env) => {
      children.push(start(process.execPath, [main, ...args], { cwd: tmp, env }));
      return children.at(-1)!;
    });
    for (const child of children) child.process.kill("SIGKILL");
  },
});

test.for([
  [["--help"]],
  [["help", "show"]],
  [["fetch", "--help"]],
  [["record", "-h"]],
  [["doctor", "--help"]],
])("%j prints help", async ([args], { cli }) => {
  expect(await cli(args).done).toEqual({
    code: 0,
    stdout: expect.stringMatching(/^Usage: .*--json/s),
    stderr: "",
  });
});

test.for([
  [[], "Usage: followspot"],
  [["constructor"], "Unknown command 'constructor'"],
  [["fetch"], "needs an address"],
  [["fetch", "a", "b"], "Unexpected argument 'b'"],
  [["fetch", "a", "--timeout", "5s"], "--timeout takes a positive whole number"],
  [["show", "--jsno"], "Unknown option '--jsno'\nTry `followspot show --help`"],
  [["record", "--task", "t"], "needs --cdp-url and --task"],
  [["record", "--task", "t", "--cdp-url", "u", "--capture", "all"], "minimal, standard, full"],
] as const)("%j is wrong usage", async ([args, message], { cli }) => {
  expect(await cli([...args]).done).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining(message),
  });
});

describe("fetch", () => {
  test("prints a local page after its scripts have run", async ({ cli, server }) => {
    const url = server.page(
      `<h1>News</h1><p id=p></p><script>p.innerHTML = "It is <b>rendered</b>."</script>`,
    );
    const { code, stdout } = await cli(["fetch", url.replace("http://", ""), "--markdown"]).done;
    expect(code).toBe(0);
    expect(stdout).toMatch(/# News\s+It is \*\*rendered\*\*\./);
  });

  test("keeps a page's control characters from the terminal", async ({ cli, server }) => {
    const body = `before ${ESCAPE}]0;title\u0007 \u009b2J after`;
    const url = server.route("/text", { headers: { "content-type": "text/plain; charset=utf-8" }, body });
    const { stdout } = await cli(["fetch", url]).done;
    expect(stdout).toMatch(/^before .* after\n$/);
    expect(stdout.trim()).not.toMatch(/\p{Cc}/u);
  });

  test("fails with the cause, as JSON if asked", async ({ cli, server }) => {
    const { code, stdout } = await cli(["fetch", server.url("/gone"), "--json"]).done;
    expect(code).toBe(1);
    expect(JSON.parse(stdout)).toMatchObject({ error: true, details: expect.stringContaining("404") });
  });
});

describe("record", () => {
  test.skipIf(process.platform === "win32")(
    "prints steps as they come, until Ctrl-C",
    async ({ cli, server, tmp }) => {
      await using browser = await RunningBrowser.start();
      const recorder = cli(["record", "--cdp-url", browser.httpUrl, "--task", "Look around"]);
      await recorder.printed("Recording to");
      const url = server.page("<title>Visited</title>Hello");
      await browser.open(url);
      await recorder.printed("Visited");
      recorder.process.kill("SIGINT");

      const { code, stdout } = await recorder.done;
      const run = await readRun({ dir: join(tmp, ".steplight", "runs") });
      expect(code).toBe(0);
      expect(stdout).toContain(`npx followspot show ${run.id}\n`);
      expect(run).toMatchObject({ task: "Look around", status: "success" });
      expect(run.steps).toContainEqual(expect.objectContaining({ kind: "navigate", url }));
      expect(await browser.tabs()).toContain(url);
    },
  );

  test("ends when the browser does", async ({ cli, server, tmp }) => {
    await using browser = await RunningBrowser.start(server.page("<title>Open already</title>Hello"));
    const recorder = cli(["record", "--cdp-url", browser.cdpUrl, "--task", "t", "--dir", "kept", "--json"]);
    await recorder.printed("Open already");
    await browser[Symbol.asyncDispose]();

    const { code, stdout } = await recorder.done;
    const { id, steps, status } = await readRun({ dir: join(tmp, "kept") });
    const lines = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect({ code, status }).toEqual({ code: 1, status: "failed" });
    expect(lines).toEqual([...steps, expect.objectContaining({ id })]);
  });

  test("fails where there is no browser, or policy forbids it", async ({ cli }) => {
    const args = ["record", "--task", "t", "--cdp-url"];
    const absent = await cli([...args, `http://127.0.0.1:${await closedPort()}`]).done;
    expect(absent).toMatchObject({ code: 1, stderr: expect.stringContaining("127.0.0.1") });

    await using browser = await RunningBrowser.start();
    const forbidden = await cli([...args, browser.cdpUrl], { STEPLIGHT_REQUIRE_ENCRYPTION: "1" }).done;
    expect(forbidden).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/encrypt.*Nothing can be recorded/is),
    });
  });
});

describe("show", () => {
  /** A run as any SDK might have left it, with whatever a page said. */
  async function storedRun(tmp: string): Promise<string> {
    const dir = join(tmp, ".steplight", "runs", "r1");
    const flag = {
      type: "hidden_instruction",
      severity: "high",
      message: "Hidden order",
      evidence: `${ESCAPE}[2J`,
    };
    const steps = [
      { kind: "navigate", url: "https://shop.example/", flags: [] },
      { kind: "page_read", targetText: "Shop\n   9  click Forged", flags: [flag] },
      { kind: "click", targetText: "Buy", error: "It is covered", flags: [] },
    ].map((step, index) =>
      JSON.stringify({ id: `s${index}`, runId: "r1", index, timestamp: index * 1500, ...step }),
    );
    await mkdir(dir, { recursive: true });
    await writeFile(
      join(dir, "run.json"),
      JSON.stringify({ id: "r1", task: "Buy", startedAt: 0, status: "failed", meta: {} }),
    );
    await writeFile(join(dir, "steps.jsonl"), `${steps.join("\n")}\n`);
    return dir;
  }

  test("prints the latest run's timeline and flags, with no colour in a pipe", async ({ cli, tmp }) => {
    await storedRun(tmp);
    expect((await cli(["show"]).done).stdout.split("\n")).toEqual([
      "Buy",
      "r1, failed, steps: 3, flags: 1",
      "",
      "   0    0.0s  navigate        https://shop.example/",
      "   1    1.5s  page_read       Shop 9 click Forged",
      "              ! high hidden_instruction: Hidden order [\\u001b[2J]",
      "   2    3.0s  click           Buy",
      "              failed: It is covered",
      "",
      "For snapshots, diffs and reports: npx steplight view",
      "",
    ]);
  });

  test("takes an id or a folder, and fails on a run that is not there", async ({ cli, tmp }) => {
    for (const name of [await storedRun(tmp), "r1"]) {
      expect(JSON.parse((await cli(["show", name, "--json"]).done).stdout).steps).toHaveLength(3);
    }
    const { code, stdout } = await cli(["show", "r2", "--json"]).done;
    expect([code, JSON.parse(stdout)]).toEqual([1, { error: true, message: expect.stringContaining("r2") }]);
  });

  test.runIf(process.platform === "linux")(
    "uses colour on a terminal, unless NO_COLOR is set",
    async ({ tmp }) => {
      await storedRun(tmp);
      const onTerminal = async (NO_COLOR?: string) => {
        const env = { NODE: process.execPath, MAIN: main, TERM: "xterm-256color", CI: undefined, NO_COLOR };
        return (await start("script", ["-qec", '"$NODE" "$MAIN" show', "/dev/null"], { cwd: tmp, env }).done)
          .stdout;
      };
      expect(await onTerminal()).toContain(`${ESCAPE}[31mfailed`);
      expect(await onTerminal("1")).toContain("r1, failed");
    },
  );
});

describe("doctor", () => {
  test("passes here, and shows a policy that Notepad saved", async ({ cli, tmp }) => {
    await writeFile(join(tmp, "steplight.config.json"), '\ufeff{\r\n"retentionDays": 7\r\n}\r\n');
    const { code, stdout } = await cli(["doctor"]).done;
    expect(stdout).toMatch(
      /^ok +binary .*\nok +sdk +openai 7.*\nok +browser .*\nok +policy .*"retentionDays":7/,
    );
    expect(code).toBe(0);
  });

  test("says which checks fail, and why", async ({ cli, tmp }) => {
    const env = { CHROME_PATH: join(tmp, "nothing"), STEPLIGHT_REQUIRE_ENCRYPTION: "1" };
    const { code, stdout } = await cli(["doctor", "--json"], env).done;
    expect(code).toBe(1);
    expect(JSON.parse(stdout).checks.filter(({ ok }) => !ok)).toEqual([
      { name: "browser", ok: false, detail: expect.stringContaining("CHROME_PATH") },
      { name: "policy", ok: false, detail: expect.stringMatching(/Nothing would be recorded.*encrypt/i) },
    ]);
  });
});
