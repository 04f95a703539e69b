import { createWebFetchFunction, FollowspotDriver, webFetch } from "../../lib/index.js";
import { describe, expect, FixtureServer, test } from "../support/index.js";
import { ARTICLE, failed, fetched, LOCAL } from "./pages.js";

const NAVIGATE = "Failed to navigate to page";
const EXTRACT = "Failed to extract content from page";

describe("a failure is a result", () => {
  test("a malformed URL", async () => {
    for (const url of [
      "",
      "not a url",
      "not-a-url",
      "http://",
      "/a",
      "file:///etc/hostname",
      "javascript:1",
      "\ud83d",
    ]) {
      expect(await failed(url)).toEqual({
        error: true,
        message: "Invalid URL format",
        details: expect.stringMatching(/address/),
        timestamp: expect.stringMatching(/^\d{4}-.*Z$/),
        toolName: "web-fetch",
        url,
      });
    }
    for (const params of [undefined, null, {}, { url: 1 }, { url: 1n }]) {
      expect(await webFetch(params as never)).toMatchObject({ message: "Invalid URL format" });
    }
  });

  test("a refused connection, also after a redirect", async ({ server }) => {
    const closed = await FixtureServer.start();
    await closed.close();
    for (const url of [
      closed.origin,
      server.route("/a", { status: 302, headers: { location: closed.origin } }),
    ]) {
      expect((await failed(url)).message).toBe("Connection refused");
    }
  });

  test("a server that never answers, and a page that never gets past loading", async ({ server }) => {
    const never = server.route("/never", () => {});
    for (const url of [never, server.page('Loading…<script>fetch("/never")</script>')]) {
      expect((await failed(url, { ...LOCAL, timeoutMs: 1000 })).message).toBe("Timeout while loading page");
    }
  });

  test("HTTP errors and other failed navigations", async ({ server }) => {
    const cases = {
      "HTTP 404": server.route("/404", { status: 404, body: ARTICLE }),
      "HTTP 401": server.route("/401", { status: 401, headers: { "www-authenticate": "Basic" } }),
      "HTTP 503": server.route("/503", { status: 503 }),
      "HTTP 410": server.page(`<script>location.href = "${server.route("/410", { status: 410 })}"</script>`),
      "nothing to show": server.route("/204", { status: 204 }),
      TOO_MANY_REDIRECTS: server.route("/loop", { status: 302, headers: { location: "/loop" } }),
      EMPTY_RESPONSE: server.route("/drop", (request) => request.socket.destroy()),
    };
    const results = await Promise.all(Object.values(cases).map((url) => failed(url)));
    expect(results).toMatchObject(
      Object.keys(cases).map((cause) => ({ message: NAVIGATE, details: expect.stringContaining(cause) })),
    );
  });

  test("a selector that is invalid or matches nothing, and a page with no text", async ({ server }) => {
    const url = server.page(ARTICLE);
    const cases = [
      [{ url, selector: "p[" }, "not valid"],
      [{ url, selector: ".absent" }, "matches nothing"],
      [{ url, selector: 5 as never }, "must be a string"],
      [{ url: server.page("<hr>") }, "no text"],
    ] as const;
    for (const [params, cause] of cases) {
      expect(await failed(params)).toMatchObject({
        message: EXTRACT,
        details: expect.stringContaining(cause),
      });
    }
  });

  test("a binary file is refused by its type, and a huge one by its length, unread", async ({ server }) => {
    const endless = (headers: Record<string, string>) =>
      server.route("/file", (_, response) => response.writeHead(200, headers).write(Buffer.alloc(4096)));
    for (const type of ["application/pdf", "image/png", "application/zip", "application/octet-stream"]) {
      const result = await failed(endless({ "content-type": type }));
      expect(result).toMatchObject({ message: EXTRACT, details: expect.stringContaining(type) });
    }
    expect(
      (await failed(server.route("/bare", (_, response) => response.end(Buffer.alloc(99))))).details,
    ).toContain("binary");
    expect(
      (await failed(endless({ "content-type": "text/html", "content-length": "99000000" }))).details,
    ).toContain("50 MiB");
  });

  test("a wrong option is named, and nothing is fetched", async ({ server }) => {
    const wrong = {
      timeoutMs: -1,
      maxChars: 0,
      format: "html",
      allowedDomains: [],
      allowPrivateNetwork: "yes",
      alowedDomains: ["a.test"],
      driver: {},
      signal: 1,
      ai: {},
    };
    for (const [name, value] of Object.entries(wrong)) {
      const options = { ...LOCAL, [name]: value };
      expect((await failed(server.page(ARTICLE), options)).details).toContain(name);
      expect(() => createWebFetchFunction(options)).toThrow(TypeError);
    }
    expect(server.connections).toBe(0);
  });

  test("an abort ends the fetch and its connection", async ({ server }) => {
    const controller = new AbortController();
    const closed = new Promise((resolve) =>
      server.route("/never", (request) => (request.socket.on("close", resolve), controller.abort())),
    );
    const options = { ...LOCAL, signal: controller.signal };
    expect((await failed(server.url("/never"), options)).details).toBe("the fetch was aborted");
    await closed;
    expect((await failed(server.url("/never"), options)).details).toBe("the fetch was aborted");
  });
});

describe("local addresses", () => {
  test("are refused by default, in any spelling", async ({ server }) => {
    for (const host of [
      "127.0.0.1",
      "localhost",
      "a.localhost",
      "2130706433",
      "0x7f.1",
      "[::ffff:127.0.0.1]",
    ]) {
      const result = await failed(`http://${host}:${server.port}/`, {});
      expect(result).toMatchObject({ message: NAVIGATE, details: expect.stringContaining("loopback") });
    }
    expect(server.connections).toBe(0);
  });

  test("are admitted by allowedDomains, which then holds for redirects and subresources", async ({
    server,
  }) => {
    const options = { allowPrivateNetwork: false, allowedDomains: ["127.0.0.1"] };
    const other = server.cross("/other");
    await fetched(server.page(`${ARTICLE}<img src="${other}"><iframe src="${other}"></iframe>`), options);
    const byHeader = server.route("/a", { status: 302, headers: { location: other } });
    for (const url of [other, byHeader, server.page(`<script>location.href = "${other}"</script>`)]) {
      expect((await failed(url, options)).details).toContain("not in allowedDomains");
    }
    expect((await failed(byHeader, { ...LOCAL, blockedDomains: ["localhost"] })).details).toContain(
      "blockedDomains",
    );
    expect(server.hits("/other")).toEqual([]);
  });

  test("are judged by what a name resolves to", async ({ server }) => {
    const driver = await FollowspotDriver.launch({
      args: ["--host-resolver-rules=MAP inside.test 127.0.0.1, MAP * ~NOTFOUND"],
    });
    try {
      const inside = server.page(ARTICLE).replace("127.0.0.1", "inside.test");
      expect((await failed("http://absent.test/", { driver })).message).toBe("Unable to resolve domain");
      for (const options of [{}, { allowedDomains: ["inside.test"] }]) {
        expect((await failed(inside, { driver, ...options })).details).toContain("loopback");
      }
      expect(server.connections).toBe(0);
      expect((await fetched(inside, { driver })).title).toBe("Harbour reopens");
    } finally {
      await driver.close();
    }
  });
});
