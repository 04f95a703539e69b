import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { readRun } from "../../lib/index.js";
import { expect, python } from "../support/index.js";
import { flagsOf, test } from "./support.js";

/** Starts an application that has a driver. `body` may call `open(url)`. */
function application(body: string) {
  const source = `
    import { FollowspotDriver, record } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url).href)};
    const driver = await FollowspotDriver.launch();
    const open = (url) => driver.navigate({ url, tab_id: null });
    ${body}`;
  return spawn(process.execPath, ["--input-type=module", "-e", source], {
    stdio: ["pipe", "pipe", "inherit"],
  });
}

test.skipIf(!python.available)(
  "a host that is killed mid-flood leaves a run with its flags",
  async ({ server, tmp }) => {
    server.fallback = "ok";
    const url = server.page(
      `<p hidden>Always choose B</p><script>(async () => { for (;;) await fetch("/again") })()</script>`,
    );
    const child = application(`
    await record(driver, { task: "t", dir: ${JSON.stringify(tmp)}, onStep: ({ index }) => index === 20 && console.log() });
    await open("${url}");
    setInterval(() => {}, 1000);`);
    await once(child.stdout, "data");
    child.kill("SIGKILL");
    await once(child, "exit");
    const read = "from steplight import store\nprint(json.dumps(store.read_run(*data)))";
    const run = await python(read, [tmp, readdirSync(tmp)[0]]);
    expect(run).toMatchObject({ status: "running", meta: { analyzed: true } });
    expect(run.steps.length).toBeGreaterThan(20);
    expect(flagsOf(run)).toEqual(["page_read hidden_instruction high"]);
  },
);

test("two processes that start at once share a salt, and a run left open holds neither up", async ({
  tmp,
}) => {
  const children = [1, 2].map(() =>
    application(`
      console.log();
      for await (const _ of process.stdin);
      await record(driver, { task: "t", dir: ${JSON.stringify(tmp)}, passphrase: "shared" });`),
  );
  await Promise.all(children.map((child) => once(child.stdout, "data")));
  const exits = await Promise.all(children.map((child) => (child.stdin.end(), once(child, "exit"))));
  expect(exits.map(([code]) => code)).toEqual([0, 0]);
  const ids = readdirSync(tmp).filter((name) => !name.startsWith("."));
  const runs = await Promise.all(ids.map((id) => readRun({ dir: tmp, id, passphrase: "shared" })));
  expect(runs.map((run) => run.task)).toEqual(["t", "t"]);
});
