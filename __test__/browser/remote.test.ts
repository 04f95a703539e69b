import { createServer } from "node:http";
import { afterEach, vi } from "vitest";
import WebSocket, { WebSocketServer } from "ws";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { test as base, expect, toolsOf } from "../support/index.js";
import { certificate, closedPort, listen, relay } from "../support/sockets.js";
import { RunningBrowser } from "../support/running-browser.js";

const test = base.extend<{ browser: RunningBrowser }>({
  browser: async ({}, use) => {
    await using browser = await RunningBrowser.start();
    await use(browser);
  },
});

afterEach(() => void vi.unstubAllEnvs());

const use = (driver: FollowspotDriver) => toolsOf(createBrowserToolset(driver));

test("connect adopts the owner's tab, and leaves it as it was", async ({ server }) => {
  const url = server.page(`<button onclick="fetch('/clicked')">Press</button><script>
    const look = () => [innerWidth, navigator.userAgent].join();
    const before = look();
    fetch("/ready");
    setInterval(() => fetch("/look", { method: "POST", body: look() === before ? "same" : "changed" }), 50);
  </script>`);
  await using browser = await RunningBrowser.start(url);
  await server.waitForRequest("/ready");
  const latest = () => server.hits("/look").at(-1)?.body;
  const driver = await FollowspotDriver.connect({ cdpUrl: browser.httpUrl, userAgent: "Probe/1" });
  const tools = use(driver);
  await tools.ok("click", { target: await tools.ref("Press") });
  await server.waitForRequest("/clicked");
  await expect.poll(latest).toBe("changed");
  await tools.ok("new_tab", { url: server.page("Ours") });
  await use(await driver.isolated()).ok("navigate", { url: server.page("Isolated") });
  await driver.close();
  await expect.poll(latest).toBe("same");
  await expect.poll(() => browser.tabs()).toEqual([url]);
});

test("two clients that share a browser do not see each other's isolated tabs", async ({
  browser,
  server,
}) => {
  await using one = await FollowspotDriver.connect({ cdpUrl: browser.cdpUrl });
  await using other = await FollowspotDriver.connect({ cdpUrl: browser.cdpUrl, allowedDomains: ["a.test"] });
  const tools = use(await one.isolated());
  await tools.ok("navigate", { url: server.page("<title>Private</title>Hello") });
  expect(await tools.ok("get_page_text")).toContain("Hello");
  expect(JSON.stringify((await use(other).call("list_tabs")).state)).not.toContain(server.origin);
});

test("wss and https work through a TLS relay, once its certificate is trusted", async ({
  browser,
  server,
  tmp,
}) => {
  const tls = await certificate(tmp);
  using front = await relay(browser.port, tls);
  const secure = browser.cdpUrl.replace(`ws://127.0.0.1:${browser.port}`, `wss://127.0.0.1:${front.port}`);
  await expect(FollowspotDriver.connect({ cdpUrl: secure })).rejects.toThrow(/certificate/);
  vi.stubEnv("NODE_EXTRA_CA_CERTS", tls.path);
  for (const cdpUrl of [secure, `https://127.0.0.1:${front.port}`]) {
    await using driver = await FollowspotDriver.connect({ cdpUrl });
    await use(driver).ok("navigate", { url: server.route("/", "Hello") });
  }
  expect(server.hits("/")).toHaveLength(2);
});

test("a dropped connection fails the pending call, and close still returns", async ({ browser, server }) => {
  using link = await relay(browser.port);
  await using driver = await FollowspotDriver.connect({ cdpUrl: `http://127.0.0.1:${link.port}` });
  const tools = use(driver);
  const pending = tools.error("navigate", { url: server.route("/hang", () => {}) });
  await server.waitForRequest("/hang");
  link.drop();
  expect(await pending).toMatch(/gone|lost|closed|disconnected/i);
  expect(await tools.error("read_page")).toMatch(/gone|lost|closed|disconnected/i);
});

test("events from a newer browser, and rubbish, are passed over", async ({ browser, server }) => {
  const http = createServer();
  new WebSocketServer({ server: http }).on("connection", (client) => {
    const real = new WebSocket(browser.cdpUrl, { perMessageDeflate: false });
    client.pause();
    real.on("open", () => client.resume());
    client.on("message", (data) => real.send(String(data))).on("close", () => real.terminate());
    real.on("error", () => {});
    real.on("message", (data) => {
      const { sessionId } = JSON.parse(String(data));
      client.send(JSON.stringify({ method: "Future.happened", params: { what: "\ud83d" }, sessionId }));
      client.send(JSON.stringify({ method: "Page.frameNavigated", params: { frame: 7 }, sessionId }));
      client.send("{");
      client.send(
        String(data).replace(/"(secureContextType|initialPriority|reason)":"\w+"/g, '"$1":"FromTheFuture"'),
      );
    });
  });
  using newer = await listen(http);
  await using driver = await FollowspotDriver.connect({ cdpUrl: `ws://127.0.0.1:${newer.port}` });
  const tools = use(driver);
  await tools.ok("navigate", { url: server.page(`<a href="${server.route("/next", "Arrived")}">Next</a>`) });
  await tools.ok("click", { target: await tools.ref("Next") });
  expect(await tools.ok("get_page_text")).toContain("Arrived");
});

test("a frozen tab does not keep a driver from connecting", async ({ browser, server }) => {
  await browser.open(
    server.page(
      "<script>navigator.sendBeacon('/stuck'); onload = () => setTimeout(() => { for (;;); })</script>",
    ),
  );
  await server.waitForRequest("/stuck");
  await using driver = await FollowspotDriver.connect({ cdpUrl: browser.cdpUrl });
  const tools = use(driver);
  expect(JSON.stringify((await tools.call("list_tabs")).state)).toContain(server.origin);
  await tools.ok("new_tab", { url: server.cross(server.page("Awake")) });
  expect(await tools.ok("get_page_text")).toContain("Awake");
});

test("an address that leads nowhere is a clear error that holds no credential", async ({ server }) => {
  const failure = (cdpUrl: string) => FollowspotDriver.connect({ cdpUrl }).catch((thrown) => thrown);
  const secrets = (origin: string) => `${origin.replace("//", "//me:hunter2@")}/hunter2?apiKey=hunter2`;
  const dead = `ws://127.0.0.1:${await closedPort()}`;
  const errors = await Promise.all([secrets(dead), secrets(server.origin), "hunter2"].map(failure));
  expect(errors[0].message).toMatch(new RegExp(`${dead}.*refused`, "i"));
  expect(errors[1].message).toMatch(/HTTP status 404/);
  expect(errors[2]).toBeInstanceOf(TypeError);
  expect(errors.map((error) => error.stack).join()).not.toContain("hunter2");
});
