import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { WebSocketServer } from "ws";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { expect, test, toolsOf } from "../support/index.js";
import { rewritingRelay } from "../support/rewriting-relay.js";
import { browserPath, RunningBrowser } from "../support/running-browser.js";

const OFFLINE_RULES = "Network.emulateNetworkConditionsByRule";

test.skipIf(process.platform === "win32").for(["--proxy-server=direct://", "--proxy-server=127.0.0.1:PORT"])(
  "a browser whose proxy is overridden by %s does not start",
  async (flag, { server, tmp }) => {
    const chromePath = join(tmp, "chrome");
    const script = `#!/bin/sh\nexec "${browserPath()}" "$@" ${flag.replace("PORT", `${server.port}`)}\n`;
    await writeFile(chromePath, script, { mode: 0o755 });
    await expect(FollowspotDriver.launch({ chromePath })).rejects.toThrow(/ProxySettings/);
  },
);

const canMount = spawnSync("unshare", ["--mount", "--map-root-user", "true"]).status === 0;

test.runIf(canMount && existsSync("/etc/chromium"))(
  "a browser whose URLAllowlist policy replaces ours still loads pages",
  async ({ server, tmp }) => {
    await mkdir(join(tmp, "policies/managed"), { recursive: true });
    await writeFile(join(tmp, "policies/managed/urls.json"), `{ "URLAllowlist": ["meeting://*"] }`);
    const chromePath = join(tmp, "chrome");
    const inner = `mount --bind ${tmp} /etc/chromium && exec "$0" --no-sandbox "$@"`;
    const script = `#!/bin/sh\nexec unshare --mount --map-root-user sh -c '${inner}' "${browserPath()}" "$@"\n`;
    await writeFile(chromePath, script, { mode: 0o755 });
    await using driver = await FollowspotDriver.launch({ chromePath });
    await driver.navigate({ url: server.route("/hello", "Hello"), tab_id: null });
    expect(server.hits("/hello")).toHaveLength(1);
  },
);

test("connect fails where the browser lacks a command that the lists need", async ({ server }) => {
  await using browser = await RunningBrowser.start();
  const cdpUrl = await rewritingRelay(server, browser.cdpUrl, (command) => {
    if (command.method === OFFLINE_RULES) command.method = "Network.unknown";
  });
  await expect(FollowspotDriver.connect({ cdpUrl, blockedDomains: ["a.test"] })).rejects.toThrow(
    /cannot enforce/,
  );
  await expect.poll(() => browser.tabs()).toEqual(["about:blank"]);
});

test("a tab that rejects such a command later is closed", async ({ server }) => {
  await using browser = await RunningBrowser.start();
  let rejects = false;
  const cdpUrl = await rewritingRelay(server, browser.cdpUrl, (command) => {
    if (rejects && command.method === OFFLINE_RULES) command.method = "Network.unknown";
  });
  await using driver = await FollowspotDriver.connect({ cdpUrl, blockedDomains: ["a.test"] });
  rejects = true;
  await toolsOf(createBrowserToolset(driver)).call("new_tab", { url: server.page("Hello") });
  await expect.poll(() => browser.tabs()).toEqual(["about:blank"]);
});

test("a browser that is too old is named, with the oldest that works", async ({ server }) => {
  new WebSocketServer({ server: server.http }).on("connection", (client) =>
    client.on("message", (data) =>
      client.send(
        JSON.stringify({ id: JSON.parse(`${data}`).id, result: { product: "Chrome/123.0.6312.4" } }),
      ),
    ),
  );
  await expect(FollowspotDriver.connect({ cdpUrl: `ws://127.0.0.1:${server.port}` })).rejects.toThrow(
    /Chrome 123.*135/,
  );
});
