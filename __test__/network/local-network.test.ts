import { createBrowserToolset, FollowspotDriver, webFetch } from "../../lib/index.js";
import { expect, FixtureServer, test, toolsOf } from "../support/index.js";
import { RunningBrowser } from "../support/running-browser.js";

const NAMES = "--host-resolver-rules=MAP *.test 127.0.0.1, MAP * ~NOTFOUND";
const PUBLIC = { "content-security-policy": "treat-as-public-address" };
const SCOPES = ["page", "worker", "shared", "service"];
const ROUTES = ["/frame", ...SCOPES.flatMap((scope) => [`/${scope}-post`, `/${scope}-socket`])].toSorted();

/** A page that frames `host` on `target`, and posts and opens a socket to it from each kind of scope. */
function attempts(server: FixtureServer, target: FixtureServer, host: string, headers = {}) {
  const origin = `${host}:${target.port}`;
  target.fallback = "Router settings";
  const script = (scope: string) => `Promise.allSettled([
    fetch("http://${origin}/${scope}-post", { method: "POST", mode: "no-cors" }),
    new Promise((done) => (new WebSocket("ws://${origin}/${scope}-socket").onclose = done)),
  ]).then(() => fetch("/done-${scope}"));`;
  for (const scope of SCOPES) {
    server.route(`/${scope}.js`, {
      headers: { ...headers, "content-type": "text/javascript" },
      body: script(scope),
    });
  }
  const body = `<p>Article</p><iframe src="http://${origin}/frame" onload="fetch('/done-frame')"></iframe>
    <script src="/page.js"></script><script>
    new Worker("/worker.js"); new SharedWorker("/shared.js"); navigator.serviceWorker.register("/service.js");
  </script>`;
  return server.route("/", { headers, body });
}

/** The paths that reached the target, once every attempt has ended. */
async function reached(driver: FollowspotDriver, server: FixtureServer, host: string, headers = {}) {
  await using target = await FixtureServer.start();
  await toolsOf(createBrowserToolset(driver)).ok("navigate", {
    url: attempts(server, target, host, headers),
  });
  for (const scope of [...SCOPES, "frame"]) await server.waitForRequest(`/done-${scope}`);
  return [...new Set(target.requests.map(({ path }) => path))].toSorted();
}

test.concurrent.for(["127.0.0.1", "localhost", "router.test"])(
  "%s is reached by a loopback page, and by a public one only if allowedDomains names it",
  async (host, { expect }) => {
    await using driver = await FollowspotDriver.launch({ args: [NAMES] });
    await using local = await driver.isolated();
    await using naming = await driver.isolated({ allowedDomains: ["127.0.0.1", host] });
    for (const [visitor, headers, expected] of [
      [driver, PUBLIC, []],
      [local, {}, ROUTES],
      [naming, PUBLIC, ROUTES],
    ] as const) {
      await using server = await FixtureServer.start();
      expect(await reached(visitor, server, host, headers)).toEqual(expected);
    }
  },
);

test("a public page on a connected browser is refused, with no prompt left open", async ({ server }) => {
  await using browser = await RunningBrowser.start();
  await using driver = await FollowspotDriver.connect({ cdpUrl: browser.cdpUrl });
  expect(await reached(driver, server, "localhost", PUBLIC)).toEqual([]);
  const url = server.page(`<script>navigator.permissions.query({ name: "loopback-network" })
    .then(({ state }) => fetch("/state", { method: "POST", body: state }))</script>`);
  await toolsOf(createBrowserToolset(driver)).ok("navigate", { url });
  expect((await server.waitForRequest("/state")).body).toBe("denied");
});

test("web fetch with allowPrivateNetwork keeps a public page from the local network", async ({ server }) => {
  await using target = await FixtureServer.start();
  const page = await webFetch(
    { url: attempts(server, target, "127.0.0.1", PUBLIC) },
    { allowPrivateNetwork: true },
  );
  expect(JSON.stringify(page)).toContain("Article");
  expect(target.requests).toEqual([]);
});

test("a public page can send a tab to an intranet name, whose page can reach others", async ({ server }) => {
  await using driver = await FollowspotDriver.launch({ args: [NAMES] });
  const tools = toolsOf(createBrowserToolset(driver));
  const at = (host: string, url: string) => url.replace("127.0.0.1", host);
  const frame = server.page(`<img src="${at("images.test", server.url("/image"))}">`);
  const wiki = at("wiki.test", server.page(`<iframe src="${at("frames.test", frame)}"></iframe>`));
  const link = at("login.test", server.route("/login", { status: 302, headers: { location: wiki } }));
  const body = `<button onclick="window.open('${link}')">Wiki</button>`;
  await tools.ok("navigate", { url: server.route("/", { headers: PUBLIC, body }) });
  await tools.ok("click", { target: await tools.ref("Wiki") });
  await expect.poll(() => server.hits("/image")).toHaveLength(1);
});
