// The addon as a guest: in threads, in other test runners, and among callbacks that misbehave.
import { execFile } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, test } from "../support/index.js";
import { commandLines } from "../support/processes.js";
import { BUTTON, carryOn, onCue, press } from "../support/pages.js";

const PACKAGE = JSON.stringify(new URL("../../dist/index.js", import.meta.url).href);

/** What Node printed. It rejects unless Node ends by itself, with status 0. */
async function node(args: string[], env = {}): Promise<string> {
  return (
    await promisify(execFile)(process.execPath, args, { env: { ...process.env, ...env }, timeout: 55_000 })
  ).stdout;
}

/** Runs a script in which `start(body)` makes a worker that has `FollowspotDriver` and `parentPort`. */
function withWorkers(script: string, env = {}): Promise<string> {
  const prelude = `import { FollowspotDriver } from ${PACKAGE}; import { parentPort } from "node:worker_threads";`;
  const source = `
    const { once } = require("node:events"), { Worker } = require("node:worker_threads");
    const start = (body) => new Worker(new URL("data:text/javascript," + encodeURIComponent(${JSON.stringify(prelude)} + body)));
    (async () => { ${script} })();`;
  return node(["-e", source], env);
}

describe.concurrent("the addon", { timeout: 60_000 }, () => {
  test.for(["threads", "forks"])("works in vitest's %s pool", async (pool) => {
    const vitest = join(dirname(createRequire(import.meta.url).resolve("vitest/package.json")), "vitest.mjs");
    const root = join(import.meta.dirname, "pool");
    const report = await node([vitest, "run", "--root", root, "--pool", pool, "--reporter", "json"], {
      POOL: pool,
    });
    expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: 1 });
  });

  test("survives workers that come and go, none of them the main thread", async () => {
    const body = `await FollowspotDriver.launch({ nonsense: 1 }).catch((error) => parentPort.postMessage(error.name))`;
    const printed = await withWorkers(`for (let n = 0; n < 6; n++) {
      const worker = start(${JSON.stringify(body)});
      const [[name]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
      console.log(name);
    }`);
    expect(printed).toBe("TypeError\n".repeat(6));
  });

  test.skipIf(process.platform === "win32").for(["alone", "beside a driver of the main thread"])(
    "survives a worker that is terminated mid-call %s, whose browser then ends",
    async (company, { server, tmp }) => {
      const doomed = `
        const dialogs = () => new Promise(() => parentPort.postMessage("asked"));
        const driver = await FollowspotDriver.launch({ dialogs, userDataDir: ${JSON.stringify(tmp)}, timeouts: { action: 6e5, navigation: 6e5, loading: 6e5 } });
        await driver.navigate({ url: "${server.page("<script>confirm()</script>")}", tab_id: null });`;
      server.route("/ended", async (_, response) => {
        while ((await commandLines(`--user-data-dir=${tmp}`)).size > 0);
        response.end("The other browser has ended");
      });
      const printed = await withWorkers(`
        const launch = async () => (await import(${PACKAGE})).FollowspotDriver.launch();
        const early = ${company !== "alone"} && (await launch());
        const worker = start(${JSON.stringify(doomed)});
        await once(worker, "message");
        await worker.terminate();
        const driver = early || (await launch());
        await driver.navigate({ url: "${server.url("/ended")}", tab_id: null });
        console.log(await driver.get_page_text({ tab_id: null }));
        await driver.close();`);
      expect(printed).toContain("The other browser has ended");
    },
  );

  test.skipIf(process.platform === "win32")(
    "ends the browser of a driver that has been collected",
    async ({ server, tmp }) => {
      server.route("/running", async (_, response) =>
        response.end(String((await commandLines(`--user-data-dir=${tmp}`)).size)),
      );
      const source = `
      import { FollowspotDriver } from ${PACKAGE};
      const running = async () => (await (await fetch("${server.url("/running")}")).text()) !== "0";
      await FollowspotDriver.launch({ userDataDir: process.env.PROFILE, dialogs: () => true }).then(async (driver) => {
        console.log(await running(), driver.state().tabs.length);
      });
      while (await running()) gc();
      console.log("ended");`;
      expect(await node(["--expose-gc", "--input-type=module", "-e", source], { PROFILE: tmp })).toBe(
        "true 1\nended\n",
      );
    },
  );
});

const FAULTS = {
  throws: () => {
    throw new Error("A fault of the application's");
  },
  rejects: () => Promise.reject(new Error("A fault of the application's")),
  "never settles": () => new Promise<never>(() => {}),
};

describe.concurrent.for(Object.entries(FAULTS))("a callback that %s", ([, fault]) => {
  const timeouts = { action: 5000 };

  test("for a dialog has it dismissed", async ({ server, isolated }) => {
    const tools = await isolated({ timeouts, dialogs: fault });
    await tools.ok("navigate", {
      url: server.page(`<button onclick="fetch('/answer?' + confirm())">Ask</button>${BUTTON}`),
    });
    expect((await tools.call("click", { target: await tools.ref("Ask") })).text).toMatch(
      /dialog (was dismissed|is open)/,
    );
    expect((await server.waitForRequest("/answer")).query.has("false")).toBe(true);
    await press(tools, server);
  });

  test("for hideValues withholds the value", async ({ server, isolated }) => {
    const tools = await isolated({ timeouts, privacy: { hideValues: fault } });
    await tools.ok("navigate", { url: server.page(`<input aria-label="City" value="Timbuktu">`) });
    const read = await tools.ok("read_page");
    expect(read).toContain("City");
    expect(read).not.toContain("Timbuktu");
  });

  test("for an upload fails that capture alone", async ({ server, isolated }) => {
    const tools = await isolated({ timeouts, screenshot: { upload: fault } });
    expect(await tools.error("screenshot")).toContain("could not be stored");
    await carryOn(tools, server);
  });
});

test("the late answer to a dialog that has gone is not given to the next", async ({ server, isolated }) => {
  const answers: ((answer: boolean) => void)[] = [];
  const tools = await isolated({ dialogs: () => new Promise((resolve) => answers.push(resolve)) });
  for (const round of [1, 2]) {
    const ask = onCue(server, `fetch("/answer/${round}?" + confirm())`);
    await tools.ok("navigate", { url: server.page(ask.html) });
    await ask.fire();
    await expect.poll(() => answers).toHaveLength(round);
  }
  answers[0]!(true);
  // A round trip through the addon, so that the first answer is there before the second.
  await tools.ok("new_tab");
  answers[1]!(false);
  expect((await server.waitForRequest("/answer/2")).query.has("false")).toBe(true);
});
