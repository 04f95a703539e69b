// Servers and frames that never finish.
import { describe, expect, refIn, test } from "../support/index.js";
import { BUTTON, carryOn, onCue, press, stall } from "../support/pages.js";

const SHORT = { timeouts: { action: 5000, navigation: 5000 } };

describe.concurrent("a server that never answers", () => {
  test("fails a navigation, and the tab stays as it was", async ({ server, isolated }) => {
    const [tools, never] = [await isolated(SHORT), stall(server)];
    await tools.ok("navigate", { url: server.page(BUTTON) });
    expect(await tools.error("navigate", { url: never.url })).toMatch(/server did not answer/);
    await never.dropped;
    await press(tools, server);
  });

  test("is named in the answer to a click on a link", async ({ server, isolated }) => {
    const [tools, never] = [await isolated(SHORT), stall(server)];
    await tools.ok("navigate", { url: server.page(`<a href="${never.url}">Away</a>${BUTTON}`) });
    expect(await tools.ok("click", { target: await tools.ref("Away") })).toMatch(
      /unknown: the server did not answer/,
    );
    await never.dropped;
    await press(tools, server);
  });

  test("fails one read of a page that has sent itself there", async ({ server, isolated }) => {
    const [tools, never] = [await isolated(SHORT), stall(server)];
    const leave = onCue(server, `location = "${never.url}"`);
    await tools.ok("navigate", { url: server.page(BUTTON + leave.html) });
    await Promise.all([leave.fire(), never.asked()]);
    expect(await tools.error("read_page")).toMatch(/server did not answer/);
    await press(tools, server);
  });

  test("leaves no tab behind from new_tab", async ({ server, isolated }) => {
    const tools = await isolated(SHORT);
    expect(await tools.error("new_tab", { url: stall(server).url })).toMatch(/server did not answer/);
    expect(tools.driver.state().tabs).toMatchObject([{ id: "t1", active: true }]);
  });

  test("is named for a popup that waits on it", async ({ server, isolated }) => {
    const tools = await isolated(SHORT);
    await tools.ok("navigate", {
      url: server.page(`<a target="_blank" href="${stall(server).url}">Away</a>`),
    });
    const { text } = await tools.call("click", { target: await tools.ref("Away") });
    expect(text).toMatch(/server did not answer/);
    await carryOn(tools, server);
  });

  test.for([
    ["an image", (url: string) => `<img src="${url}">`],
    ["a frame", (url: string) => `<iframe src="${url}"></iframe>`],
    [
      "a cross-site frame",
      (url: string) => `<iframe src="${url.replace("127.0.0.1", "localhost")}"></iframe>`,
    ],
    [
      "a font",
      (url: string) => `<style>@font-face { font-family: f; src: url(${url}) } * { font-family: f }</style>`,
    ],
    ["a deferred script", (url: string) => `<script defer src="${url}"></script>`],
  ] as const)("for %s does not hold the page up", async ([, html], { server, tools, open }) => {
    await open(BUTTON + html(stall(server).url));
    expect((await tools.call("screenshot")).image).toBeDefined();
    await press(tools, server);
  });

  test("for a style sheet still lets the page be read, captured and clicked", async ({
    server,
    isolated,
  }) => {
    const tools = await isolated({ timeouts: { loading: 500 } });
    await tools.ok("navigate", {
      url: server.page(`<link rel="stylesheet" href="${stall(server).url}">${BUTTON}`),
    });
    expect(await tools.ok("read_page")).toContain("Press");
    expect((await tools.call("screenshot")).image).toBeDefined();
    await press(tools, server);
  });
});

describe.concurrent("a response that never ends", () => {
  test("is returned as it stands, with a note, and can be used", async ({ server, tools }) => {
    const { url } = stall(server, `<!doctype html><p>First part</p>${BUTTON}`);
    expect(await tools.ok("navigate", { url })).toContain("still loading");
    expect(await tools.ok("read_page")).toMatch(/still loading[^]*First part|First part[^]*still loading/);
    await press(tools, server);
    await carryOn(tools, server);
  });

  test("and has no body yet is named by a capture", async ({ server, isolated }) => {
    const tools = await isolated({ timeouts: { loading: 500 } });
    expect(await tools.ok("navigate", { url: stall(server, "<!doctype html><head>").url })).toContain(
      "still loading",
    );
    expect(await tools.error("screenshot")).toContain("before it had anything to draw");
    await carryOn(tools, server);
  });

  test("as an event stream does not hold up a load or a click", async ({ server, tools, open }) => {
    const stream = stall(server, "data: hello\n\n", "text/event-stream");
    await open(`<button onclick="fetch('${stream.path}').then(() => this.append(' open'))">Listen</button>
      <script>new EventSource("${stream.path}")</script>`);
    expect(await tools.ok("click", { target: await tools.ref("Listen") })).not.toContain("still waiting");
    expect(await tools.ok("read_page")).toContain("Listen open");
  });
});

describe.concurrent("a page that never rests", () => {
  test("in a redirect loop is named", async ({ server, tools }) => {
    const url = server.route("/loop", { status: 302, headers: { location: "/loop" } });
    expect(await tools.error("navigate", { url })).toMatch(/redirect/i);
    await carryOn(tools, server);
  });

  test("and reloads itself for ever can be left", async ({ server, tools }) => {
    const { text } = await tools.call("navigate", {
      url: server.page("Again<script>location.reload()</script>"),
    });
    expect(text).toMatch(/Loaded|keeps navigating/);
    await carryOn(tools, server);
  });
});

const KINDS = ["same-site", "cross-site"];

describe.concurrent("frames", () => {
  test("that are lazy are not waited for, and load when reached", async ({ server, tools, open }) => {
    const inner = server.cross(server.route("/lazy", "Lazy words"));
    await open(
      `${BUTTON}<div style="height: 20000px"></div><iframe loading="lazy" src="${inner}"></iframe><p>The end</p>`,
    );
    await press(tools, server);
    expect(server.hits("/lazy")).toEqual([]);
    await tools.ok("scroll_to", { target: await tools.ref("The end") });
    await tools.ok("wait_for", { text: "Lazy words", timeout_ms: 20_000 });
  });

  test("without end are read as far as the limit", async ({ expect: local, server, tools }) => {
    const url = server.route("/deep", (_, response, { query }) => {
      const level = Number(query.get("level")) + 1;
      response.setHeader("content-type", "text/html");
      response.end(
        `<body style="margin: 0">Level ${level}<iframe style="width: 99%; height: 95vh" src="?level=${level}"></iframe>`,
      );
    });
    await tools.ok("navigate", { url });
    await server.waitForRequest(({ query }) => query.get("level") === "14");
    await local
      .poll(() => tools.ok("read_page"), { timeout: 20_000 })
      .toMatch(/left out[^]*Level 11|Level 11[^]*left out/);
    await carryOn(tools, server);
  });

  describe.for(KINDS)("that are %s", (kind) => {
    test("may be removed by the click in them", async ({ server, tools, open }) => {
      const page = server.page(`<button onmousedown="parent.postMessage(0, '*')">Dismiss</button>`);
      const inner = kind === "cross-site" ? server.cross(page) : page;
      await open(`<iframe src="${inner}"></iframe>${BUTTON}
        <script>onmessage = () => { document.querySelector("iframe").remove(); fetch("/removed") }</script>`);
      const target = refIn(
        await tools.ok("wait_for", { text: "Dismiss", timeout_ms: 20_000 }).then(() => tools.ok("read_page")),
        "Dismiss",
      );
      await tools.ok("click", { target });
      await server.waitForRequest("/removed");
      expect(await tools.error("click", { target })).toContain("stale");
      await press(tools, server);
    });
  });
});

// One at a time: each keeps the browser's own process busy, and together they can outrun it.
describe("a page that navigates without pause", () => {
  test("does not reload itself over the page that replaces it", async ({ server, tools }) => {
    // The reload has to start just as the next page commits, which it does about one time in four.
    for (let round = 0; round < 8; round++) {
      const path = `/again-${round}`;
      server.route(path, "Again<script>location.reload()</script>");
      const url = server.page(`<script>setTimeout(() => (location = "${path}"), 200)</script>`);
      await tools.call("navigate", { url });
      await server.waitForRequest(() => server.hits(path).length > 2);
      await carryOn(tools, server);
    }
  });

  test.for(KINDS)(
    "may have %s frames come, go and navigate during reads",
    async (kind, { server, tools, open }) => {
      const one = server.page("One");
      const urls = JSON.stringify([kind === "cross-site" ? server.cross(one) : one, server.page("Two")]);
      await open(`<p>Steady</p>${BUTTON}<iframe id="a"></iframe><div id="b"></div><script>
        let turn = 0;
        setInterval(() => { a.src = ${urls}[turn++ % 2]; b.innerHTML = '<iframe src="' + a.src + '"></iframe>' }, 150);
      </script>`);
      for (let round = 0; round < 5; round++) expect(await tools.ok("read_page")).toContain("Steady");
      await press(tools, server);
    },
  );
});
