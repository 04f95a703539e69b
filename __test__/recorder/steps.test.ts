import { createComputerToolset } from "../../lib/index.js";
import { once } from "node:events";
import { WebSocketServer } from "ws";
import { expect, refIn } from "../support/index.js";
import { serveShop, shop } from "./shop.js";
import { diskOf, outline, recordIn, test } from "./support.js";

const FRAME = "iframe >> internal:control=enter-frame >> ";

test("a task gives the same steps twice, through frames and shadow roots", async ({
  isolated,
  server,
  tmp,
}) => {
  const url = serveShop(server);
  for (const _ of [1, 2]) {
    const tools = await isolated();
    const run = await recordIn(tmp, tools.driver, () => shop(tools, url));
    expect(run.steps.map(outline)).toEqual([
      "navigate /shop",
      "page_read /shop",
      "click ul > li:nth-of-type(2) > button",
      `type select:not(*), ${FRAME}select`,
      `click ${FRAME}button`,
      "click p > button",
      "type form > label:nth-of-type(1) > input",
      "type input#user\\.town",
      'click input[name="speed"][value="fast"]',
      'click button[aria-label="Quote"]',
      "network_request GET /api/quote",
      "click form > button:nth-of-type(2)",
      "form_submit POST /done",
      "navigate /done",
      "page_read /done",
    ]);
    const [, read, add, , , , name, , , quote, request] = run.steps;
    expect([add?.targetText, name?.targetText, quote?.targetText]).toEqual([
      "Add",
      "Name (value not recorded)",
      undefined,
    ]);
    expect(run.steps[3]?.targetText).toBe("Row (value not recorded)");
    expect(request?.request).toMatchObject({ resourceType: "xmlhttprequest", status: 200, contentLength: 2 });
    expect((await run.snapshot(read!))?.split("\n")).toEqual(
      expect.arrayContaining(["Jam Add", "Back", "Wrap it"]),
    );
    expect(read).toMatchObject({ targetText: "Shop", tokens: { boilerplateChars: "Home and help".length } });
    expect(run).toMatchObject({ status: "success", meta: { analyzed: true, captureLevel: "standard" } });
    expect(diskOf(run.dir)).not.toMatch(/Lovelace|Marylebone/);
  }
});

test("a snapshot holds hidden text, comments and names, and counts them", async ({ recorded, open }) => {
  await open(`<p>One <b>t</b>wo</p><p hidden>Unseen</p><!-- a comment --><img alt="A picture" width=9 height=9>
    <div class="cookie-bar">Accept</div><script>"no script"</script>`);
  const run = await recorded(() => {});
  expect(run.steps.map((step) => step.kind)).toEqual(["navigate", "page_read"]);
  expect(await run.snapshot(run.steps[1]!)).toBe(
    "One two\nUnseen\nAccept\n[comment] a comment\n[alt] A picture",
  );
  expect(run.steps[1]?.tokens).toMatchObject({
    total: 10,
    visibleChars: 13,
    hiddenChars: 24,
    boilerplateChars: 6,
  });
});

test("a page is read again only when its text has changed", async ({ recorded, open, tools }) => {
  const run = await recorded(async () => {
    await open(`<title>T</title><p id=p>Before</p><button id=same onclick="p.textContent='Before'">Same</button>
      <button id=new onclick="p.textContent='After'">New</button>
      <button id=route onclick="history.pushState(0, '', '/next'); p.textContent='Next'">Route</button>`);
    for (const label of ["Same", "New", "Route"]) {
      await tools.ok("click", { target: await tools.ref(label) });
      await tools.ok("read_page");
    }
  });
  expect(run.steps.map((step) => step.targetText ?? outline(step))).toEqual([
    "navigate /page-1",
    "T",
    "Same",
    "New",
    "T (content changed after load)",
    "Route",
    "navigate /next",
    "T (client-side route change)",
  ]);
});

test("reloads, new tabs, downloads and pages that leave at once are seen", async ({
  recorded,
  server,
  tools,
}) => {
  const file = server.route("/a.csv", {
    headers: { "content-disposition": "attachment; filename=report.csv" },
  });
  const popup = server.route("/popup", `<a href="${file}">Get</a>`);
  const start = server.route("/start", `<a href="${popup}" target=_blank>Open</a>`);
  const hop = server.route("/hop", `<p>Passing through</p><script>location.replace("${start}")</script>`);
  const run = await recorded(async () => {
    await tools.ok("navigate", { url: hop });
    await tools.ok("navigate", { url: "reload" });
    await tools.ok("click", { target: await tools.ref("Open") });
    await tools.call("click", { target: await tools.ref("Get") });
  });
  const visit = (path: string) => [`navigate ${path}`, `page_read ${path}`];
  expect(run.steps.map(outline)).toEqual(
    [
      visit("/hop"),
      visit("/start"),
      visit("/start"),
      "click a",
      visit("/popup"),
      "click a",
      "download /a.csv",
    ].flat(),
  );
  expect(await run.snapshot(run.steps[1]!)).toBe("Passing through");
  expect(run.steps.at(-1)?.targetText).toBe("report.csv");
});

test("each way of sending data is a request with its body", async ({ recorded, server, open, tools }) => {
  const sockets = new WebSocketServer({ server: server.http });
  const heard = once(sockets, "connection").then(([socket]) => once(socket, "message"));
  server.fallback = "ok";
  const run = await recorded(
    async () => {
      await open(`<img src=/own.png><form method=post action=/scripted><input type=hidden name=a value=b></form>
        <button onclick="document.forms[0].submit()">Go</button><script>(async () => {
        await fetch("/big", { method: "PUT", body: "x ".repeat(50000) });
        navigator.sendBeacon("/beacon", new Blob(["in a blob"]));
        await new Promise((onerror) => Object.assign(new Image(), { onerror, src: "${server.cross("/pixel")}" }));
        const socket = new WebSocket("/socket");
        socket.onopen = () => socket.send(new TextEncoder().encode("a frame"));
      })()</script>`);
      await heard;
      await tools.ok("click", { target: await tools.ref("Go") });
    },
    { captureLevel: "full" },
  );
  const requests = run.steps.flatMap(({ request }) => request ?? []);
  expect(
    requests.map((one) => [one.resourceType, one.method, one.bodyBytes, one.bodyPreview?.slice(0, 9)]),
  ).toEqual([
    ["xmlhttprequest", "PUT", 100_000, "x x x x x"],
    ["ping", "POST", 9, "in a blob"],
    ["image", "GET", undefined, undefined],
    ["websocket", "GET", undefined, undefined],
    ["websocket", "SEND", 7, "a frame"],
    ["main_frame", "POST", 3, "a=b"],
  ]);
  expect(requests[0]?.bodyPreview).toMatch(/^.{2000,2036}…\[truncated\]$/);
});

test("a failed action says why", async ({ recorded, open, tools, server }) => {
  const run = await recorded(async (live) => {
    await open(`<button id=off disabled>Pay</button><input id=ro aria-label=Code disabled>
      <p><button id=under>Under</button><p><button id=save>Save changes</button>
      <p><button id=swap onclick="save.outerHTML = '<button id=save-all>Save all changes</button>';
        under.parentNode.style.position = 'relative'; veil.hidden = false">Swap</button>
      <div id=veil hidden style="position: fixed; top: 0; left: 0; right: 0; height: 70px; background: red">Offer</div>`);
    const page = await tools.ok("read_page");
    await tools.error("click", { target: refIn(page, "Pay") });
    await tools.error("type", { target: refIn(page, "Code"), text: "swordfish" });
    await tools.ok("click", { target: refIn(page, "Swap") });
    await tools.error("click", { target: refIn(page, "Under") });
    await tools.error("click", { target: refIn(page, "Save changes") });
    await tools.error("click", { target: "e999" });
    await tools.error("navigate", { url: server.route("/cut", (request) => request.socket.destroy()) });
    await tools.ok("navigate", { url: server.page("<button id=shy hidden>Shy</button>") });
    await live.reportError(new Error("Timed out\nafter 5 s"), "#shy");
    await live.reportError("Not CSS", "text=Shy");
  });
  const failed = run.steps.filter((step) => step.error);
  expect(failed.map((step) => [outline(step), step.diagnosis?.reasons[0]])).toEqual([
    ["click button#off failed", "The element is disabled."],
    ["type input#ro failed", "The element is disabled."],
    ["click button#under failed", 'The element is covered by div#veil ("Offer").'],
    ["click button#save failed", expect.stringContaining("gone")],
    ["click aria-ref=e999 failed", "No element matches."],
    [expect.stringMatching(/^error/), undefined],
    ["error #shy", "The element is hidden."],
    ["error text=Shy", expect.stringContaining("not CSS")],
  ]);
  expect(failed[3]?.diagnosis?.similar[0]).toBe('button#save-all ("Save all changes")');
  expect(failed[6]).toMatchObject({ targetText: "Timed out", error: "Timed out\nafter 5 s" });
});

test("a page can neither forge nor mute the agent's steps", async ({ recorded, open, tools }) => {
  const run = await recorded(async () => {
    await open(`<input id=field><button id=fake>Fake</button><button id=real>Real</button><script>
      for (const type of ["click", "input"]) addEventListener(type, (event) => event.stopImmediatePropagation(), true);
      fake.click(); field.focus(); document.execCommand("insertText", false, "forged");
      field.dispatchEvent(new InputEvent("input", { bubbles: true }));
      document.title = Object.getOwnPropertyNames(window).filter((name) => /followspot/i.test(name)).join() || "Blind";
    </script>`);
    await tools.ok("click", { target: await tools.ref("Real") });
  });
  expect(run.steps.map(outline)).toEqual(["navigate /page-1", "page_read /page-1", "click button#real"]);
  expect(run.steps[1]?.targetText).toBe("Blind");
});

test("requests past the five hundredth are recorded", async ({ recorded, open, tools, server }) => {
  server.fallback = "ok";
  const run = await recorded(async () => {
    await open(`<script>Promise.all(Array.from({ length: 600 }, (_, n) => fetch("/n" + n)))
      .then(() => document.documentElement.append("All sent"))</script>`);
    await tools.ok("wait_for", { text: "All sent", timeout_ms: 25_000 });
  });
  expect(run.steps.filter((step) => step.request)).toHaveLength(600);
});

test("the computer toolset's clicks and typing are recorded", async ({ recorded, open, driver }) => {
  await open(`<input id=name style="position: fixed; inset: 0; width: 200px; height: 50px">`);
  const actions = [
    { type: "click", button: "left", x: 20, y: 20 },
    { type: "type", text: "Ada" },
  ];
  const run = await recorded(() =>
    createComputerToolset(driver).execute({
      type: "computer_call",
      id: "item_1",
      call_id: "call_1",
      status: "completed",
      actions,
    } as never),
  );
  expect(run.steps.map(outline).slice(2)).toEqual(["click input#name", "type input#name"]);
});
