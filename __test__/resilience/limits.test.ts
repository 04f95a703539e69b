// Pages at and past the limits of docs/limits.md.
import { describe, expect, refIn, test } from "../support/index.js";
import { BUTTON, carryOn, onCue, press } from "../support/pages.js";

const LEFT_OUT = /too large or too deeply nested.*left out/;

describe.concurrent("a page", () => {
  test("nested past the limit is read as far as that", async ({ server, tools, open }) => {
    await open(`${BUTTON}<script>
      let inner = document.body;
      for (let level = 1; level <= 1000; level++) {
        inner = inner.appendChild(document.createElement("div"));
        if (level % 250 === 0) inner.append("Level " + level + ".");
      }</script>`);
    const read = await tools.ok("read_page");
    expect(read).toContain("Level 500.");
    expect(read).not.toContain("Level 750.");
    expect(read).toMatch(LEFT_OUT);
    expect(await tools.ok("find", { query: "Level 750" })).toMatch(LEFT_OUT);
    await press(tools, server);
  });

  test("with a text of megabytes is read within the bound, and searched to its end", async ({
    tools,
    open,
  }) => {
    await open(
      `<pre id="text"></pre><script>text.append(("word ".repeat(20) + "\\n").repeat(20_000) + "needle")</script>`,
    );
    expect((await tools.ok("read_page")).length).toBeLessThanOrEqual(20_000);
    expect(await tools.ok("find", { query: "needle" })).toMatch(/\[e\d+\].*needle/);
  });

  test("with names, values and addresses of megabytes gives short answers", async ({ tools, open }) => {
    await open(`<button id="b">x</button><input id="i"><a id="a">Link</a><img id="m" width="9" height="9"><script>
      const huge = "huge ".repeat(1e6);
      b.ariaLabel = m.alt = i.title = a.href = huge;
      i.value = huge.slice(0, 1e5);
      history.replaceState(0, "", "?" + "q".repeat(1e6));
      b.onclick = () => alert(huge);</script>`);
    const read = await tools.ok("read_page");
    expect(read.length).toBeLessThan(5000);
    expect((await tools.ok("click", { target: refIn(read, "button") })).length).toBeLessThan(5000);
  });

  test("with lone surrogates everywhere gives well-formed answers", async ({ server, isolated }) => {
    const tools = await isolated({}, { additionalMembers: ["read_page_scoped"] });
    const url =
      server.page(String.raw`<main><h1></h1><button></button><input><select><option></select></main><script>
      const half = "a\ud83d b\udc00";
      for (const each of document.querySelectorAll("main *:not(select)")) each.textContent = each.title = each.value = half;
      document.querySelector("main").ariaLabel = document.title = half;
      document.querySelector("button").onclick = () => { console.log(half); alert(half); throw half; };</script>`);
    await tools.ok("navigate", { url });
    const read = await tools.ok("read_page");
    const click = await tools.ok("click", { target: refIn(read, "button") });
    for (const text of [read, click, await tools.ok("read_page_scoped", { depth: 8 })]) {
      expect(text).toContain("a\ufffd b\ufffd");
      expect(text.isWellFormed()).toBe(true);
    }
  });
});

test("a page with more frames than the limit is read as far as that", async ({ server, isolated }) => {
  const tools = await isolated({ timeouts: { loading: 20_000 } });
  const url =
    server.page(`${BUTTON}${`<iframe style="width: 30px; height: 20px"></iframe>`.repeat(210)}<script>
    for (let n = 0; n < frames.length; n++) frames[n].document.body.append("f" + n)</script>`);
  await tools.ok("navigate", { url });
  expect(await tools.ok("read_page")).toMatch(LEFT_OUT);
  await press(tools, server);
});

test.for([
  ["nodes", `bulk.innerHTML = "<?>".repeat(1_001_000)`],
  ["text", `bulk.style = "white-space: pre; display: flex"; bulk.append(" ".repeat(20_000_100))`],
])("a page with more %s than the limit is read as far as that", async ([, fill], { server, isolated }) => {
  const tools = await isolated({ maxReadChars: Infinity, timeouts: { loading: 20_000 } });
  const url = server.page(`${BUTTON}<div id="bulk"></div><p>Past the limit</p><script>${fill}</script>`);
  await tools.ok("navigate", { url });
  const read = await tools.ok("read_page");
  expect(read).toMatch(LEFT_OUT);
  expect(read).not.toContain("Past the limit");
  await carryOn(tools, server);
});

test("console lines past the rate are counted", async ({ server, isolated }) => {
  const tools = await isolated({}, { additionalMembers: ["read_diagnostics"], confirm: () => true });
  const script = `<script>for (let n = 1; n <= 12_000; n++) console.log(n)</script>`;
  await tools.ok("navigate", { url: server.page(script) });
  const lines = await tools.ok("read_diagnostics", { source: "console", limit: 5 });
  expect(lines).toMatch(/\[note: \d+ lines came too fast here/);
});

test("the tab after the fiftieth is refused", async ({ driver, tools, open }) => {
  // Popups that share their opener's process cost far less than tabs.
  await open(`<button onclick="for (let n = 0; n < 10; n++) window.open()">More</button>`);
  const target = await tools.ref("More");
  let answer = "";
  for (let round = 0; round < 5; round++) answer = await tools.ok("click", { target, tab_id: "t1" });
  expect(answer).toContain("A popup was closed, since 50 tabs are open");
  expect(await tools.error("new_tab")).toContain("50 tabs are open");
  expect(driver.state().tabs).toHaveLength(50);
});

// One at a time: together they are more than Chromium's own process can pass on, on a slow machine.
describe("a flood", () => {
  test.for([
    ["console messages", `console.log("x".repeat(1000), n)`],
    ["titles", `document.title = "Title " + n`],
    ["addresses", `history.replaceState(0, "", "#" + n)`],
    ["changes", `noise.textContent = n`],
    ["errors", `reportError(new Error(n))`],
  ])("of %s leaves the page usable", async ([, one], { server, tools, open }) => {
    const flood = onCue(
      server,
      `let n = 0; setInterval(() => { for (const end = n + 20; n < end; n++) ${one} }, 10)`,
    );
    await open(`${BUTTON}<p id="noise"></p>${flood.html}`);
    await flood.fire();
    await press(tools, server);
    await carryOn(tools, server);
  });
});
