import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { expect, type FixtureServer, test, type Tools, toolsOf } from "../support/index.js";
import { browserPath, QUIET_FLAGS } from "../support/running-browser.js";

const TOKEN = `é"</script>\u2028😀`;

function loginPage(server: FixtureServer): string {
  return server.route("/login", {
    headers: { "set-cookie": "session=1; HttpOnly; Max-Age=3600" },
    body: `<script>localStorage.token = decodeURIComponent("${encodeURIComponent(TOKEN)}")</script>`,
  });
}

/** What the server and the page's first script see of a login. `go` opens a URL. */
async function loginSeen(server: FixtureServer, go: Tools | ((url: string) => Promise<unknown>)) {
  const path = `/${crypto.randomUUID()}`;
  const url = server.page(`<script>fetch("${path}", { method: "POST", body: localStorage.token })</script>`);
  await (typeof go === "function" ? go(url) : go.ok("navigate", { url }));
  const { headers, body } = await server.waitForRequest(path);
  return { cookie: headers.cookie, token: body };
}

const LOGGED_IN = { cookie: "session=1", token: TOKEN };
const LOGGED_OUT = { cookie: undefined, token: "" };

test("a storage state carries a login to another driver, and only to that", async ({ server, isolated }) => {
  const first = await isolated();
  await first.ok("navigate", { url: loginPage(server) });
  await first.ok("navigate", { url: server.cross(server.page("Elsewhere")) });
  const [requests, tabs] = [server.requests.length, (await first.call("list_tabs")).result];
  const storageState = await first.driver.storageState();
  expect((await first.call("list_tabs")).result).toEqual(tabs);
  const second = await isolated({ storageState });
  expect(server.requests).toHaveLength(requests);
  expect(await second.driver.storageState()).toEqual(storageState);
  expect(await loginSeen(server, second)).toEqual(LOGGED_IN);
  expect(await loginSeen(server, await isolated())).toEqual(LOGGED_OUT);
});

test("a storage state is applied once, so that logging out holds", async ({ server, isolated }) => {
  const origins = [{ origin: server.origin, localStorage: [{ name: "token", value: "old" }] }];
  const tools = await isolated({ storageState: { cookies: [], origins } });
  await tools.ok("navigate", { url: server.page("<script>localStorage.clear()</script>") });
  expect(await loginSeen(server, tools)).toEqual(LOGGED_OUT);
});

test("Playwright reads our storage state, and we read its file", async ({ server, isolated, tmp }) => {
  const ours = await isolated();
  await ours.ok("navigate", { url: loginPage(server) });
  await using browser = await chromium.launch({ executablePath: browserPath(), args: QUIET_FLAGS });
  const context = await browser.newContext({ storageState: await ours.driver.storageState() });
  const page = await context.newPage();
  expect(await loginSeen(server, (url) => page.goto(url))).toEqual(LOGGED_IN);
  const path = join(tmp, "state.json");
  await context.storageState({ path });
  expect(await loginSeen(server, await isolated({ storageState: path }))).toEqual(LOGGED_IN);
});

test.for(["utf8", "utf16le"] as const)(
  "a %s file from a Windows editor reads the same",
  async (encoding, { isolated, tmp }) => {
    const cookie = {
      name: "a",
      value: "é",
      domain: "a.test",
      path: "/",
      expires: -1,
      httpOnly: false,
      secure: false,
      sameSite: "Lax",
    };
    const state = { cookies: [cookie], origins: [] };
    const path = join(tmp, "state.json");
    await writeFile(path, `\ufeff${JSON.stringify(state, null, 2).replaceAll("\n", "\r\n")}`, encoding);
    expect(await (await isolated({ storageState: path })).driver.storageState()).toEqual(state);
  },
);

test("a kept profile keeps the login, and a temporary one does not", async ({ server, tmp, tools }) => {
  const userDataDir = join(tmp, "new profile");
  {
    await using driver = await FollowspotDriver.launch({ userDataDir });
    await toolsOf(createBrowserToolset(driver)).ok("navigate", { url: loginPage(server) });
  }
  await using driver = await FollowspotDriver.launch({ userDataDir });
  expect(await loginSeen(server, toolsOf(createBrowserToolset(driver)))).toEqual(LOGGED_IN);
  expect(await loginSeen(server, tools)).toEqual(LOGGED_OUT);
  // The headless shell does not lock its profile.
  if (/shell/.test(browserPath())) return;
  await expect(FollowspotDriver.launch({ userDataDir })).rejects.toThrow(
    /another browser using this userDataDir/,
  );
});

test("the user agent and locale reach pages, frames, popups and workers", async ({ server, isolated }) => {
  const tools = await isolated({ userAgent: "Probe/1", locale: "de-DE" });
  const report = (path: string) =>
    `fetch("/${path}", { method: "POST", body: [navigator.userAgent, navigator.language, (1.5).toLocaleString()].join(" ") })`;
  const page = (path: string) => server.page(`<script>${report(path)}</script>`);
  const script = (path: string) =>
    server.route(`/${path}.js`, { headers: { "content-type": "text/javascript" }, body: report(path) });
  const url = server.page(`<iframe src="${server.cross(page("frame"))}"></iframe><script>
    ${report("page")}; open("${page("popup")}"); new Worker("${script("worker")}");
  </script>`);
  await tools.ok("navigate", { url });
  for (const path of ["/page", "/frame", "/popup", "/worker"]) {
    expect((await server.waitForRequest(path)).body, path).toBe("Probe/1 de-DE 1,5");
  }
  for (const { path, headers } of server.requests) {
    expect([headers["user-agent"], headers["accept-language"]], path).toEqual(["Probe/1", "de-DE,de;q=0.9"]);
  }
});

test("extra headers go to their domain alone, even across a redirect", async ({ server, isolated }) => {
  const tools = await isolated({
    extraHeaders: { localhost: { "X-Key": "wide" }, "app.localhost": { "x-key": "narrow" } },
  });
  const at = (host: string, path: string) => `http://${host}:${server.port}${path}`;
  server.route("/away", { status: 302, headers: { location: at("127.0.0.1", "/landed?localhost") } });
  server.route(
    "/",
    `<img src="${at("app.localhost", "/image")}"><img src="/away"><script>fetch("/own")</script>`,
  );
  await tools.ok("navigate", { url: at("localhost", "/") });
  const key = async (path: string) => (await server.waitForRequest(path)).headers["x-key"];
  expect(await Promise.all(["/", "/own", "/image", "/away", "/landed"].map(key))).toEqual([
    "wide",
    "wide",
    "narrow",
    "wide",
    undefined,
  ]);
});

test.for([
  [{ userAgent: "a\r\nX: 1" }, /userAgent/],
  [{ locale: "de_DE.UTF-8" }, /locale/],
  [{ extraHeaders: { "a.test": { "X-Key": "hunter2\r\nX: 1" } } }, /extraHeaders.*X-Key/],
  [{ extraHeaders: { "a.test": { Host: "b.test" } } }, /extraHeaders.*Host/],
  [{ extraHeaders: { Authorization: "hunter2" } }, /extraHeaders/],
  [{ storageState: "no-such-file.json" }, /storageState.*no-such-file.json/],
  [{ storageState: '{"cookies":"hunter2"}' }, /storageState/],
  [{ storageState: { cookies: [{ name: "a", value: "hunter2" }] } }, /cookies\[0\].*domain/],
  [{ storageState: { cookies: [{ name: "a", value: "hunter2\n;", domain: "a.test" }] } }, /cookies\[0\]/],
  [{ storageState: { cookies: [], origins: [{ origin: "file:///", localStorage: [] }] } }, /origins\[0\]/],
] as const)("%j is refused by name, with no secret repeated", async ([options, message], { host }) => {
  const error = await host.isolated(options as never).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(TypeError);
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("hunter2");
});
