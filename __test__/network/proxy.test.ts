import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { afterEach, vi } from "vitest";
import { createBrowserToolset, FollowspotDriver, webFetch } from "../../lib/index.js";
import { expect, test, toolsOf } from "../support/index.js";
import { certificate, closedPort, httpProxy, relay, socksProxy } from "../support/sockets.js";
import { commandLines } from "../support/processes.js";
import { rewritingRelay } from "../support/rewriting-relay.js";
import { RunningBrowser } from "../support/running-browser.js";

afterEach(() => void vi.unstubAllEnvs());

const NAMES = "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND";

test("pages, posts and sockets go through the proxy, and the site sees no login", async ({
  server,
  isolated,
}) => {
  using proxy = await httpProxy("me:p@ss:%41é");
  const tools = await isolated({
    proxy: { server: `127.0.0.1:${proxy.port}`, username: "me", password: "p@ss:%41é" },
  });
  const url = server.page(`<script>
    fetch("/post", { method: "POST", body: "x".repeat(300_000) });
    new WebSocket("ws://" + location.host + "/socket");
  </script>`);
  await tools.ok("navigate", { url });
  expect((await server.waitForRequest("/post")).body).toHaveLength(300_000);
  await server.waitForRequest("/socket");
  const expected = [`GET ${url}`, `POST ${server.url("/post")}`, `CONNECT 127.0.0.1:${server.port}`];
  expect(proxy.asked).toEqual(expect.arrayContaining(expected));
  expect(server.requests.flatMap(({ headers }) => Object.keys(headers))).not.toContain("proxy-authorization");
});

test("a site that asks for a login is not given the proxy's", async ({ server, isolated }) => {
  using proxy = await httpProxy("me:pw");
  const tools = await isolated({ proxy: `http://me:pw@127.0.0.1:${proxy.port}` });
  const url = server.route("/ask", {
    status: 401,
    headers: { "www-authenticate": 'Basic realm="followspot"' },
    body: "No",
  });
  await tools.call("navigate", { url });
  expect(server.hits("/ask").map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test("a SOCKS proxy gets its login, and bypassed hosts go round it", async ({ server, isolated }) => {
  using proxy = await socksProxy();
  const tools = await isolated({
    proxy: { server: `socks5://me:pw@127.0.0.1:${proxy.port}`, bypass: "a.test, 127.0.0.1" },
  });
  const url = server.route("/", "Hello");
  await tools.ok("navigate", { url });
  expect(proxy.asked).toEqual([]);
  await tools.ok("navigate", { url: server.cross(url) });
  expect(proxy.asked[0]).toBe(`me:pw@localhost:${server.port}`);
  expect(server.hits("/")).toHaveLength(2);
});

test("a proxy can be reached over TLS", async ({ server, isolated, tmp }) => {
  const tls = await certificate(tmp);
  vi.stubEnv("NODE_EXTRA_CA_CERTS", tls.path);
  using proxy = await httpProxy();
  using front = await relay(proxy.port, tls);
  const url = server.page("Hello");
  await (await isolated({ proxy: `https://127.0.0.1:${front.port}` })).ok("navigate", { url });
  expect(proxy.asked).toContain(`GET ${url}`);
});

test("a wrong login or a dead proxy is named, and nothing goes direct", async ({ server, isolated }) => {
  using proxy = await httpProxy("me:right");
  const url = server.page("Hello");
  const wrong = await (
    await isolated({ proxy: `http://me:hunter2@127.0.0.1:${proxy.port}` })
  ).error("navigate", { url });
  expect(wrong).toMatch(/user name and password/);
  const dead = await (
    await isolated({ proxy: `http://me:hunter2@127.0.0.1:${await closedPort()}` })
  ).error("navigate", { url });
  expect(dead).toMatch(/proxy could not be reached/);
  expect(wrong + dead).not.toContain("hunter2");
  expect(server.connections).toBe(0);
});

test("behind a proxy names are still checked, or not handed on", async ({ server }) => {
  using proxy = await httpProxy();
  const address = `http://127.0.0.1:${proxy.port}`;
  await using driver = await FollowspotDriver.launch({ args: [NAMES], proxy: address });
  const reaches = async (host: string, options: Parameters<typeof driver.isolated>[0]) => {
    await using child = await driver.isolated(options);
    proxy.asked.length = 0;
    await toolsOf(createBrowserToolset(child)).call("navigate", { url: `http://${host}:${server.port}/` });
    return proxy.asked.find((line) => !line.includes("favicon"));
  };
  expect(await reaches("a.test", {})).toBe(`GET http://a.test:${server.port}/`);
  expect(await reaches("a.test", { blockedDomains: ["127.0.0.0/8"] })).toBeUndefined();
  // Where ranges are blocked, the proxy gets the very address that was checked.
  expect(await reaches("a.test", { blockedDomains: ["10.0.0.0/8"] })).toBe(
    `CONNECT 127.0.0.1:${server.port}`,
  );
  expect(await reaches("unknown.example", {})).toBeUndefined();
  const unresolved = { url: "http://unknown.example/" };
  expect(await toolsOf(createBrowserToolset(driver)).error("navigate", unresolved)).toMatch(/resolvesNames/);
  const trusting = { server: address, resolvesNames: true };
  expect(await reaches("unknown.example", { proxy: trusting })).toBe(
    `GET http://unknown.example:${server.port}/`,
  );
  await expect(driver.isolated({ proxy: trusting, blockedDomains: ["10.0.0.0/8"] })).rejects.toThrow(
    /resolvesNames/,
  );
});

/** Sets these proxy variables, and no others. */
function setVariables(variables: Record<string, string>) {
  for (const name of Object.keys(process.env)) if (/_proxy$/i.test(name)) vi.stubEnv(name, undefined);
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
}

test("each scheme has its proxy variable, for all but NO_PROXY and loopback", async ({ server }) => {
  using plain = await httpProxy();
  using secure = await httpProxy();
  setVariables({
    http_proxy: `127.0.0.1:${plain.port}`,
    HTTPS_PROXY: `http://127.0.0.1:${secure.port}`,
    ALL_PROXY: `http://127.0.0.1:${await closedPort()}`,
    NO_PROXY: "<local>, .direct.test",
  });
  await using driver = await FollowspotDriver.launch({ args: [NAMES] });
  const tools = toolsOf(createBrowserToolset(driver));
  server.route("/", "Hello");
  const at = (host: string) => `http://${host}:${server.port}/`;
  for (const host of ["a.test", "unknown.example", "www.direct.test", "127.0.0.1"]) {
    await tools.ok("navigate", { url: at(host) });
  }
  await tools.call("navigate", { url: `https://b.test:${server.port}/` });
  expect(server.hits("/")).toHaveLength(4);
  expect(plain.asked.filter((line) => line.includes(`:${server.port}`) && !line.includes("favicon"))).toEqual(
    [`GET ${at("a.test")}`, `GET ${at("unknown.example")}`],
  );
  expect(secure.asked).toContain(`CONNECT b.test:${server.port}`);
  await webFetch({ url: at("fetched.test") }, { driver, allowPrivateNetwork: true });
  expect(plain.asked).toContain(`GET ${at("fetched.test")}`);
});

test.skipIf(process.platform === "win32")(
  "http is not sent to HTTP_PROXY or HTTPS_PROXY",
  async ({ server }) => {
    using proxy = await httpProxy();
    setVariables({ HTTP_PROXY: `127.0.0.1:${proxy.port}`, HTTPS_PROXY: `127.0.0.1:${proxy.port}` });
    await using driver = await FollowspotDriver.launch({ args: [NAMES] });
    const url = server.page("Hello").replace("127.0.0.1", "a.test");
    await toolsOf(createBrowserToolset(driver)).ok("navigate", { url });
    expect(proxy.asked.join()).not.toContain("a.test");
  },
);

test("connect reaches the browser through the environment's proxy", async ({ server }) => {
  using proxy = await httpProxy("me:pw");
  await using browser = await RunningBrowser.start();
  const relayed = await rewritingRelay(server, browser.cdpUrl, () => {});
  setVariables({ all_proxy: `http://me:pw@127.0.0.1:${proxy.port}` });
  await using _ = await FollowspotDriver.connect({ cdpUrl: relayed.replace("127.0.0.1", "browser.invalid") });
  expect(proxy.asked).toEqual([`CONNECT browser.invalid:${server.port}`]);
});

test("extra headers go over plain http only where their key says so", async ({ server }) => {
  const extraHeaders = { "a.test": { "x-key": "a" }, "http://b.test": { "x-key": "b" } };
  await using driver = await FollowspotDriver.launch({ args: [NAMES], extraHeaders });
  const tools = toolsOf(createBrowserToolset(driver));
  for (const host of ["a.test", "b.test"]) {
    await tools.ok("navigate", { url: server.route("/", "Hello").replace("127.0.0.1", host) });
  }
  expect(server.hits("/").map(({ headers }) => headers["x-key"])).toEqual([undefined, "b"]);
});

test.skipIf(process.platform === "win32")(
  "the proxy lends the login to no other process",
  async ({ server }) => {
    using proxy = await httpProxy("me:hunter2");
    const mark = `--test-mark=${crypto.randomUUID()}`;
    await using driver = await FollowspotDriver.launch({
      args: [mark],
      proxy: `http://me:hunter2@127.0.0.1:${proxy.port}`,
    });
    await toolsOf(createBrowserToolset(driver)).ok("navigate", { url: server.page("Hello") });
    const [command] = [...(await commandLines(mark)).values()];
    expect(command).not.toContain("hunter2");
    const port = Number(/--proxy-server=\S+:(\d+)/.exec(command!)![1]);
    const ask = async (request: string) => {
      const socket = connect(port, "127.0.0.1");
      await once(socket, "connect");
      socket.write(request);
      return text(socket);
    };
    const guess = `Proxy-Authorization: Basic ${btoa("followspot:guess")}\r\n`;
    expect(await ask(`GET ${server.url("/borrowed")} HTTP/1.1\r\n\r\n`)).toMatch(/^HTTP\/1.1 407/);
    expect(await ask(`CONNECT 127.0.0.1:${server.port} HTTP/1.1\r\n${guess}\r\n`)).toMatch(/^HTTP\/1.1 407/);
    expect(await ask("\x05\x01\x00\r\n\r\n")).toBe("");
    expect(proxy.asked.join()).not.toMatch(/borrowed|CONNECT/);
  },
);

test("a connected browser uses the proxy for the driver's own tabs", async ({ server }) => {
  using proxy = await httpProxy("me:pw");
  await using browser = await RunningBrowser.start();
  await using driver = await FollowspotDriver.connect({
    cdpUrl: browser.cdpUrl,
    proxy: `http://me:pw@127.0.0.1:${proxy.port}`,
  });
  const url = server.page("Hello");
  await toolsOf(createBrowserToolset(driver)).ok("navigate", { url });
  await browser.open(server.route("/owner", "Hello"));
  await server.waitForRequest("/owner");
  expect(proxy.asked.filter((line) => !line.includes("favicon"))).toEqual([`GET ${url}`]);
});

test.for(["ftp://me:hunter2@host", "http://me:hunter2@", { server: "host", password: "hunter2" }])(
  "the proxy %j is refused without being repeated",
  async (proxy) => {
    const error = await FollowspotDriver.launch({ proxy }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(TypeError);
    expect(error.message).toMatch(/proxy/);
    expect(error.message).not.toContain("hunter2");
  },
);
