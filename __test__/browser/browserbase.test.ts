import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, vi } from "vitest";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { pngSize } from "../support/events.js";
import { fileOutcome, offering } from "../support/grants.js";
import { test as base, expect, FixtureServer, toolsOf } from "../support/index.js";
import { closedPort } from "../support/sockets.js";
import { rewritingRelay } from "../support/rewriting-relay.js";
import { browserPath, QUIET_FLAGS, RunningBrowser } from "../support/running-browser.js";

/** A stand-in for Browserbase's REST API. The statuses are those of its next answers. */
interface Api {
  connectUrl: string;
  statuses: number[];
  keepAlive: boolean;
  server: FixtureServer;
  /** Each request so far, as its method, path and body. */
  calls(): unknown[];
}

const test = base.extend<{ browser: RunningBrowser; api: Api }>({
  browser: [
    async ({}, use) => {
      await using browser = await RunningBrowser.start();
      await use(browser);
    },
    { scope: "file" },
  ],
  api: async ({ browser }, use) => {
    await using server = await FixtureServer.start();
    const bodies = () => server.requests.map(({ body }) => body && JSON.parse(body));
    // The tag in a new session's metadata is random.
    const calls = () =>
      bodies().map((body, at) => [
        server.requests[at]!.method,
        server.requests[at]!.path,
        body && { ...body, userMetadata: undefined },
      ]);
    const api: Api = { connectUrl: browser.cdpUrl, statuses: [], keepAlive: true, server, calls };
    for (const path of ["/v1/sessions", "/v1/sessions/s1"]) {
      server.route(path, ({ headers, method }, response) => {
        const status = headers["x-bb-api-key"] === "bb_hunter2" ? (api.statuses.shift() ?? 200) : 401;
        const session = {
          id: "s1",
          projectId: "p1",
          status: "RUNNING",
          connectUrl: api.connectUrl,
          keepAlive: api.keepAlive,
        };
        const listed = [
          { ...session, userMetadata: bodies()[0].userMetadata },
          { ...session, id: "another's" },
        ];
        const answer = method === "GET" && path === "/v1/sessions" ? listed : session;
        response.writeHead(status, { "content-type": "application/json", "retry-after": "0" });
        response.end(JSON.stringify(status === 200 ? answer : { message: "No" }));
      });
    }
    vi.stubEnv("BROWSERBASE_BASE_URL", server.origin);
    vi.stubEnv("BROWSERBASE_API_KEY", "bb_hunter2");
    vi.stubEnv("BROWSERBASE_PROJECT_ID", "");
    await use(api);
  },
});

afterEach(() => void vi.unstubAllEnvs());

const CREATE = ["POST", "/v1/sessions", {}];
const RELEASE = ["POST", "/v1/sessions/s1", { status: "REQUEST_RELEASE", projectId: "p1" }];

test("a session is created, driven, and released exactly once", async ({ api, server }) => {
  const driver = await FollowspotDriver.browserbase({
    projectId: "p1",
    session: { region: "eu-central-1" },
    allowedDomains: ["127.0.0.1"],
  });
  const tools = toolsOf(createBrowserToolset(driver));
  await tools.ok("navigate", { url: server.route("/", "Hello") });
  await tools.error("navigate", { url: server.cross("/") });
  expect(server.hits("/")).toHaveLength(1);
  expect(driver.sessionId).toBe("s1");
  await (await driver.isolated()).close();
  expect(api.calls()).toHaveLength(1);
  await Promise.all([driver.close(), driver.close()]);
  await expect
    .poll(api.calls)
    .toEqual([["POST", "/v1/sessions", { projectId: "p1", region: "eu-central-1" }], RELEASE]);
});

test("a 429 is retried, and one that lasts is the error", async ({ api }) => {
  api.statuses.push(429, 429, 429, 429);
  await expect(FollowspotDriver.browserbase()).rejects.toMatchObject({ status: 429 });
  await (await FollowspotDriver.browserbase()).close();
  await expect.poll(api.calls).toEqual([CREATE, CREATE, CREATE, CREATE, CREATE, RELEASE]);
});

test("a session's timeout reaches the service, and a failed create leaves no session", async ({ api }) => {
  api.statuses.push(504);
  await expect(FollowspotDriver.browserbase({ session: { timeout: 600 } })).rejects.toMatchObject({
    status: 504,
  });
  expect(api.calls()).toEqual([
    ["POST", "/v1/sessions", { timeout: 600 }],
    ["GET", "/v1/sessions", ""],
    RELEASE,
  ]);
});

test("attach refuses a session that its close() would end", async ({ api }) => {
  api.keepAlive = false;
  await expect(FollowspotDriver.attach({ browser: { sessionId: "s1" } })).rejects.toThrow(/keepAlive/);
});

const viewport = { width: 800, height: 600 };

test.for([
  [{ viewport }, { viewport }, [800, 600]],
  [{ session: { browserSettings: { viewport } } }, { viewport }, [800, 600]],
  [
    { session: { browserSettings: { verified: true, os: "mobile" } } },
    { verified: true, os: "mobile" },
    [696, 384],
  ],
] as const)(
  "with %j the session and the driver agree on the viewport",
  async ([options, browserSettings, size], { api }) => {
    await using driver = await FollowspotDriver.browserbase(options);
    expect(api.calls()).toEqual([["POST", "/v1/sessions", { browserSettings }]]);
    expect(pngSize((await toolsOf(createBrowserToolset(driver)).call("screenshot")).image!)).toEqual(size);
  },
);

test("a download is saved where Browserbase stores it, and comes back through its API", async ({
  api,
  server,
  tmp,
}) => {
  const paths: string[] = [];
  api.connectUrl = await rewritingRelay(server, api.connectUrl, ({ params }) => {
    if (!params?.downloadPath) return;
    paths.push(params.downloadPath);
    params.downloadPath = tmp;
  });
  const delivered: string[] = [];
  let filename = "";
  const accept = ({ id }) => Boolean((filename = id));
  const deliver = async ({ path }) => void delivered.push(await readFile(path, "utf8"));
  api.server.route("/v1/downloads", (_, response) => {
    const downloads = api.server.hits("/v1/downloads").length > 1 ? [{ id: "d1", filename }] : [];
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ downloads }));
  });
  api.server.route("/v1/downloads/d1", async ({ headers }, response) => {
    response.end(headers.accept === "application/octet-stream" ? await readFile(join(tmp, filename)) : "{}");
  });
  await using driver = await FollowspotDriver.browserbase({
    downloads: { resolveGrant: () => ({ accept, deliver }) },
  });
  const tools = toolsOf(createBrowserToolset(driver, offering("download_file")));
  await tools.call("navigate", {
    url: server.route("/a", { headers: { "content-disposition": "attachment" }, body: "a,b" }),
  });
  expect(await fileOutcome(tools, "download_file", "g")).toBe("completed/completed");
  expect([paths, delivered, api.server.hits("/v1/downloads/d1").length]).toEqual([["downloads"], ["a,b"], 1]);
});

test("a session is released when start-up fails halfway, even one meant to be kept", async ({ api }) => {
  api.connectUrl = `ws://127.0.0.1:${await closedPort()}/?signingKey=hunter2`;
  const error = await FollowspotDriver.browserbase({ keepAlive: true }).catch((thrown) => thrown);
  expect(error.message).toMatch(/Could not connect/);
  expect(error.stack).not.toContain("hunter2");
  await expect.poll(api.calls).toEqual([["POST", "/v1/sessions", { keepAlive: true }], RELEASE]);
});

test("a release that is refused is not passed over in silence", async ({ api }) => {
  const driver = await FollowspotDriver.browserbase();
  api.statuses.push(400);
  const warned = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
  await driver.close();
  await expect.poll(() => warned.mock.calls[0]?.[0]).toMatch(/s1 was not released.*400/);
  warned.mockRestore();
});

test("a session that is kept, joined or Stagehand's is left running", async ({ api }) => {
  await (await FollowspotDriver.browserbase({ keepAlive: true })).close();
  await (await FollowspotDriver.browserbase({ sessionId: "s1" })).close();
  await (await FollowspotDriver.attach({ browser: { sessionId: "s1" } })).close();
  const joined = ["GET", "/v1/sessions/s1", ""];
  expect(api.calls()).toEqual([["POST", "/v1/sessions", { keepAlive: true }], joined, joined]);
});

test("a wrong option or a missing key costs no session", async ({ api }) => {
  for (const [options, message] of [
    [{ allowedDomains: ["a b"] }, /allowedDomains entry 0/],
    [{ headless: true }, /headless/],
    [{ projectID: "p1" }, /nearest is projectId/],
    [{ viewport, session: { browserSettings: { verified: true } } }, /viewport/],
    [{ session: { region: () => "eu-central-1" } }, /session.region cannot be a function/],
    [{ keepAlive: "yes" }, /keepAlive/],
    [{ apiKey: "" }, /BROWSERBASE_API_KEY/],
    [{ apiKey: "bb_\nhunter2" }, /^apiKey has a character that no Browserbase key has$/],
  ] as const) {
    const starting = FollowspotDriver.browserbase(options as never);
    await expect(starting).rejects.toThrow(TypeError);
    await expect(starting).rejects.toThrow(message);
  }
  await expect(FollowspotDriver.attach({} as never)).rejects.toThrow(/Stagehand 4/);
  expect(api.calls()).toEqual([]);
});

// Stagehand needs Node 22, and a browser that loads extensions.
const runsStagehand = Number.parseInt(process.versions.node) >= 22 && !/shell/.test(browserPath());

test.runIf(runsStagehand)("attach shares a real Stagehand's tab, and hands it back", async ({ server }) => {
  const { localBrowser, Stagehand } = await import("@browserbasehq/stagehand");
  const browser = await localBrowser.launch({
    executablePath: browserPath(),
    headless: true,
    args: QUIET_FLAGS,
  });
  try {
    const stagehand = await Stagehand.create({ browser });
    const [page] = await browser.context.pages();
    const elsewhere = server.cross(server.route("/elsewhere", "Elsewhere"));
    await page!.goto(
      server.page(
        `<button onclick="document.title = 'Pressed'">Press</button> <a href="${elsewhere}">Leave</a>`,
      ),
    );
    const driver = await FollowspotDriver.attach(stagehand, { allowedDomains: ["127.0.0.1"] });
    const tools = toolsOf(createBrowserToolset(driver));
    await tools.ok("click", { target: await tools.ref("Press") });
    await tools.call("click", { target: await tools.ref("Leave") });
    expect(await page!.title()).toBe("Pressed");
    await driver.close();
    expect(server.hits("/elsewhere")).toEqual([]);
    await page!.goto(elsewhere);
    expect(server.hits("/elsewhere")).toHaveLength(1);
  } finally {
    await browser.close();
  }
});
