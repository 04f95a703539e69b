// Tabs that come and go by themselves, and what `state()` makes of them. The SDK checks each state.
import { once } from "node:events";
import { WebSocket } from "ws";
import { describe, expect, test, toolsOf } from "../support/index.js";
import { RunningBrowser } from "../support/running-browser.js";
import { FollowspotDriver, createBrowserToolset } from "../../lib/index.js";
import { BUTTON, carryOn, onCue, press } from "../support/pages.js";

describe.concurrent("a popup", () => {
  test("is the active tab as soon as the click returns", async ({ server, tools, open }) => {
    await open(
      `<button onclick="window.open('${server.page(`<title>Popup</title>${BUTTON}`)}')">Open</button>`,
    );
    const { state } = await tools.call("click", { target: await tools.ref("Open") });
    expect(state?.tabs.find((tab) => tab.active)).toMatchObject({ id: "t2", title: "Popup" });
    await press(tools, server);
  });

  test("that closes itself does not pass its input on", async ({
    expect: local,
    server,
    driver,
    tools,
    open,
  }) => {
    const close = onCue(server, "close()");
    await open(
      `<body onkeydown="fetch('/key')"><button onclick="window.open('${server.page(close.html)}')">Open</button>${BUTTON}`,
    );
    await tools.ok("click", { target: await tools.ref("Open") });
    await close.fire();
    await local.poll(() => driver.state().tabs).toHaveLength(1);
    await tools.ok("list_tabs");
    expect(await tools.error("key", { keys: ["a"] })).toMatch(/t2 has closed.*active tab is now t1/);
    await press(tools, server);
    expect(server.hits("/key")).toEqual([]);
  });

  test("that closes during a wait ends the wait", async ({ server, tools, open }) => {
    const close = onCue(server, "close()");
    await open(`<button onclick="window.open('${server.page(close.html)}')">Open</button>`);
    await tools.ok("click", { target: await tools.ref("Open") });
    const waiting = tools.error("wait_for", { text: "Never", timeout_ms: 25_000, tab_id: "t2" });
    await close.fire();
    expect(await waiting).toMatch(/t2 has closed/);
  });

  test("leaves its opener to be captured and clicked from behind", async ({ server, tools, open }) => {
    await open(`${BUTTON}<a target="_blank" href="${server.page("Front")}">Open</a>`);
    const target = await tools.ref("Press");
    await tools.ok("click", { target: await tools.ref("Open") });
    await tools.ok("navigate", { url: "reload", tab_id: "t2" });
    expect((await tools.call("screenshot", { tab_id: "t1" })).image).toBeDefined();
    await tools.ok("switch_tab", { tab_id: "t2" });
    await tools.ok("click", { target, tab_id: "t1" });
    await server.waitForRequest("/pressed");
  });
});

test("a tab that its browser has frozen can be read, captured and clicked", async ({ server }) => {
  await using browser = await RunningBrowser.start(
    server.page(`${BUTTON}<script>onload = () => fetch("/loaded")</script>`),
  );
  await server.waitForRequest("/loaded");
  const targets: Record<string, string>[] = await (await fetch(`${browser.httpUrl}/json/list`)).json();
  const owner = new WebSocket(targets.find(({ type }) => type === "page")!.webSocketDebuggerUrl!);
  await once(owner, "open");
  owner.send(JSON.stringify({ id: 1, method: "Page.setWebLifecycleState", params: { state: "frozen" } }));
  expect(JSON.parse(String((await once(owner, "message"))[0]))).toEqual({ id: 1, result: {} });
  owner.close();

  await using driver = await FollowspotDriver.connect({ cdpUrl: browser.cdpUrl });
  const tools = toolsOf(createBrowserToolset(driver));
  expect(await tools.ok("read_page")).toContain("Press");
  expect((await tools.call("screenshot")).image).toBeDefined();
  await press(tools, server);
});

test("a storm of popups is cut short", async ({ server, driver, tools, open }) => {
  await open(`<button onclick="for (let n = 0; n < 300; n++) window.open(); fetch('/done')">Storm</button>
    <button onclick="window.open('/one')">Single</button>`);
  const { text } = await tools.call("click", { target: await tools.ref("Storm") });
  expect(text).toMatch(/popup/i);
  expect(driver.state().tabs.length).toBeLessThanOrEqual(50);
  await tools.ok("switch_tab", { tab_id: "t1" });
  await tools.ok("click", { target: await tools.ref("Single") });
  await server.waitForRequest("/one");
  expect(server.hits("/done")).toEqual([]);
  await carryOn(tools, server);
});

describe.concurrent("state() stays valid on", () => {
  test("an error page", async ({ server, tools, open }) => {
    const leave = onCue(
      server,
      `location = "${server.route("/reset", (request) => request.socket.destroy())}"`,
    );
    await open(leave.html);
    await Promise.all([leave.fire(), server.waitForRequest("/reset")]);
    const { text, state } = await tools.call("read_page");
    expect(text).toMatch(/error page|did not load/);
    expect(state?.tabs).toMatchObject([{ url: "about:blank" }]);
    await carryOn(tools, server);
  });

  test("a blob", async ({ tools, open }) => {
    await open(
      `<button onclick="location = self.URL.createObjectURL(new Blob(['<p>In a blob'], { type: 'text/html' }))">Go</button>`,
    );
    await tools.ok("click", { target: await tools.ref("Go") });
    expect(await tools.call("read_page")).toMatchObject({
      text: expect.stringContaining("In a blob"),
      state: { tabs: [{ url: "about:blank" }] },
    });
  });

  test("a host with an underscore", async ({ server }) => {
    const driver = await FollowspotDriver.launch({
      args: ["--host-resolver-rules=MAP my_host.test 127.0.0.1"],
    });
    try {
      const url = server.page("Underscored").replace("127.0.0.1", "my_host.test");
      const { text, state } = await toolsOf(createBrowserToolset(driver)).call("navigate", { url });
      expect(text).toContain("Underscored");
      expect(state?.tabs).toMatchObject([{ url: "about:blank" }]);
    } finally {
      await driver.close();
    }
  });

  test.for([
    ["half an emoji", String.raw`"a\ud83d"`, /^a\ufffd$/],
    ["an emoji at each place where a title may be cut", `"a" + "😀".repeat(3000)`, /^a(😀)+…$/u],
    ["a title of ten million characters", `"long ".repeat(2e6)`, /^(long ){20}.{1,25}$/],
    ["control characters", String.raw`"a\0\x1b[2J\u202e\u2028b"`, /^[ -~]+$/],
  ] as const)("%s", async ([, title, expected], { tools, open }) => {
    await open(`<script>document.title = ${title}</script>`);
    expect((await tools.call("read_page")).state?.tabs[0]?.title).toMatch(expected);
  });
});
