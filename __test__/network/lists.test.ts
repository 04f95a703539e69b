import { WebSocketServer } from "ws";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { expect, FixtureServer, test, toolsOf } from "../support/index.js";
import { closedPort } from "../support/sockets.js";
import { RunningBrowser } from "../support/running-browser.js";

test.for([
  [{ allowedDomains: [] }, /allowedDomains is empty/],
  [{ allowedDomains: ["ok.test", "a b"] }, /allowedDomains entry 1 \("a b"\)/],
  [{ blockedDomains: ["10.0.0.0/33"] }, /blockedDomains entry 0 \("10.0.0.0\/33"\)/],
  [{ allowedDomains: "ok.test" }, /allowedDomains/],
] as const)("%j fails before a browser is looked for", async ([options, message]) => {
  const launching = FollowspotDriver.launch({ ...options, chromePath: "/no/such/browser" } as never);
  await expect(launching).rejects.toThrow(TypeError);
  await expect(launching).rejects.toThrow(message);
});

test("a refused link or redirect is reported, and the page stays as it was", async ({ server, isolated }) => {
  await using outside = await FixtureServer.start();
  const tools = await isolated({ allowedDomains: ["127.0.0.1"] });
  const redirect = server.route("/out", { status: 302, headers: { location: outside.cross("/") } });
  const url = server.page(`<a href="${outside.cross("/")}">Direct</a> <a href="${redirect}">Indirect</a>
    <button onclick="fetch('/alive')">Stay</button>`);
  await tools.ok("navigate", { url });
  const stay = await tools.ref("Stay");
  for (const link of ["Direct", "Indirect"]) {
    const { text } = await tools.call("click", { target: await tools.ref(link) });
    expect(text).toMatch(/refused|not allowed|allowedDomains/i);
  }
  expect(await tools.error("navigate", { url: redirect })).toMatch(/refused|not allowed|allowedDomains/i);
  await tools.ok("click", { target: stay });
  await server.waitForRequest("/alive");
  expect(outside.connections).toBe(0);
});

test("a blocked address is refused in every spelling, and under a name", async ({ server, isolated }) => {
  const tools = await isolated({ blockedDomains: ["127.0.0.0/8"] });
  for (const host of [
    "127.0.0.1",
    "127.1",
    "0x7f000001",
    "2130706433",
    "[::ffff:7f00:1]",
    "0.0.0.0",
    "localhost",
  ]) {
    await tools.error("navigate", { url: `http://${host}:${server.port}/` });
  }
  expect(server.connections).toBe(0);
});

test("a name is allowed only by a name, and refused by what it resolves to", async ({ server }) => {
  await using driver = await FollowspotDriver.launch({
    args: ["--host-resolver-rules=MAP moved.test 127.0.0.2, MAP *.test 127.0.0.1, MAP * ~NOTFOUND"],
    allowedDomains: ["bücher.test", "moved.test", "gone.example", "127.0.0.1"],
    blockedDomains: ["ads.bücher.test", "127.0.0.2"],
  });
  const tools = toolsOf(createBrowserToolset(driver));
  const at = (host: string) => ({ url: server.route("/", "Hello").replace("127.0.0.1", host) });
  await tools.ok("navigate", at("www.BÜCHER.test"));
  await tools.error("navigate", at("unlisted.test"));
  await tools.error("navigate", at("ads.bücher.test"));
  expect(await tools.error("navigate", at("moved.test"))).toMatch(/blockedDomains|not allowed|refused by/i);
  expect(await tools.error("navigate", at("gone.example"))).toMatch(/resolve|ERR_NAME/i);
  expect(server.requests.map(({ host }) => host)).toEqual([`www.xn--bcher-kva.test:${server.port}`]);
});

test("a failed connection is reported by its cause, not as the proxy's", async ({ tools }) => {
  const message = await tools.error("navigate", { url: `http://127.0.0.1:${await closedPort()}/` });
  expect(message).toMatch(/refused/i);
  expect(message).not.toMatch(/socks|proxy/i);
});

test("an isolated driver keeps its parent's allow list unless it is given its own", async ({
  server,
  isolated,
}) => {
  const { driver: parent } = await isolated({ allowedDomains: ["127.0.0.1"] });
  await using heir = await parent.isolated();
  await using own = await parent.isolated({ allowedDomains: ["localhost"] });
  for (const [name, driver] of Object.entries({ heir, own, parent })) {
    const tools = toolsOf(createBrowserToolset(driver));
    const url = server.route(`/${name}`, "Hello");
    await tools.call("navigate", { url });
    await tools.call("navigate", { url: server.cross(url) });
  }
  const seen = server.requests.map(({ host, path }) => host.split(":")[0] + path);
  expect(seen).toEqual(["127.0.0.1/heir", "localhost/own", "127.0.0.1/parent"]);
});

test("an isolated driver inherits each list on its own, and block lists add up", async ({
  server,
  isolated,
}) => {
  const { driver: parent } = await isolated({
    allowedDomains: ["localhost"],
    blockedDomains: ["a.localhost"],
  });
  await using blocking = await parent.isolated({ blockedDomains: ["b.localhost"] });
  await using allowing = await parent.isolated({ allowedDomains: ["a.localhost", "127.0.0.1"] });
  for (const [name, driver] of Object.entries({ blocking, allowing })) {
    const tools = toolsOf(createBrowserToolset(driver));
    for (const host of ["127.0.0.1", "a.localhost", "b.localhost", "c.localhost"]) {
      await tools.call("navigate", { url: server.route(`/${name}`, "Hello").replace("127.0.0.1", host) });
    }
  }
  const seen = server.requests.map(({ host, path }) => host.split(":")[0] + path);
  expect(seen).toEqual(["c.localhost/blocking", "127.0.0.1/allowing"]);
});

test("lists take hold of a tab that was open before, and let go of it on close", async ({ server }) => {
  await using outside = await FixtureServer.start();
  new WebSocketServer({ server: server.http }).on("connection", (socket) => socket.close());
  const { promise: closed, release } = gateFor(server, "/closed");
  const url = server.page(`<button onclick="leak('guarded').then(() => fetch('/tried'))">Leak</button><script>
    const settled = (source) => new Promise((done) => (source.onload = source.onopen = source.onerror = done));
    async function leak(path) {
      const url = "${outside.cross("/")}" + path;
      open(url);
      navigator.sendBeacon(url);
      await settled(Object.assign(new Image(), { src: url }));
      await settled(new WebSocket(url.replace("http", "ws")));
      await settled(new WebSocket("ws://" + location.host + "/allowed-socket"));
    }
    fetch("/closed").then(() => leak("free"));
  </script>`);
  await using browser = await RunningBrowser.start(url);
  await closed;
  const driver = await FollowspotDriver.connect({ cdpUrl: browser.httpUrl, allowedDomains: ["127.0.0.1"] });
  const tools = toolsOf(createBrowserToolset(driver));
  await tools.ok("click", { target: await tools.ref("Leak") });
  await server.waitForRequest("/tried");
  expect(server.hits("/allowed-socket")).toHaveLength(1);
  await driver.close();
  release();
  await expect.poll(() => outside.hits("/free").length).toBeGreaterThanOrEqual(4);
  expect(outside.hits("/guarded")).toEqual([]);
});

/** Holds a request until `release` is called. `promise` resolves when it has arrived. */
function gateFor(server: FixtureServer, path: string) {
  let release = () => {};
  server.route(path, (_, response) => (release = () => void response.end()));
  return { promise: server.waitForRequest(path), release: () => release() };
}
