import { describe, expect, refIn, test, type Tools } from "../support/index.js";

const repeat = (count: number, make: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => make(index)).join("");
const rows = (count: number) =>
  `<table>${repeat(count, (n) => `<tr><td>Item ${n}.</td><td><a href="/${n}">Open</a></td></tr>`)}</table>`;
const items = (text: string) => [...text.matchAll(/Item (\d+)\./g)].map((match) => Number(match[1]));
const body = (text: string) => text.split("\n").slice(1).join("\n");

/** Reads on as the notes say, and returns every item seen. */
async function readThrough(tools: Tools, limit: number) {
  const seen = new Set<number>();
  for (let reads = 0; reads < 60; reads++) {
    const text = await tools.ok("read_page");
    expect(text.length).toBeLessThanOrEqual(limit);
    for (const item of items(text)) seen.add(item);
    const target = /scroll_to \[(e\d+)\]/.exec(text)?.[1];
    if (!target) return seen;
    await tools.ok("scroll_to", { target });
  }
  throw new Error("The reads never reached the end");
}

describe("a long page", () => {
  test("is read from the scroll position, within the bound", async ({ open, tools }) => {
    await open(`${rows(5000)}<div style="position: fixed; bottom: 0"><button>Accept cookies</button></div>`);
    const top = await tools.ok("read_page");
    expect(top.length).toBeGreaterThan(15_000);
    expect(top.length).toBeLessThanOrEqual(20_000);
    expect(items(top)[0]).toBe(0);
    expect(top).toContain("Accept cookies");
    expect(top).toMatch(/scroll_to \[e\d+\] and read again.*screens lie below/);

    await tools.ok("scroll_to", { target: await tools.ref("Item 4000") });
    const middle = await tools.ok("read_page");
    expect(items(middle)[0]).toBeGreaterThan(3990);
    expect(items(middle)).toContain(4000);
    expect(middle).toMatch(/Scroll up.*screens lie above/);
  });

  const LAYOUTS = {
    "a table": rows(400),
    "an inner pane": `<body style="margin: 0; height: 100vh; overflow: hidden"><div style="height: 100%; overflow: auto">${rows(400)}</div>`,
    "one huge text": `<pre>${repeat(400, (n) => `Item ${n}. and more words\n`)}</pre>`,
    "one paragraph that fits the screen": `<p style="font-size: 9px">${repeat(400, (n) => `<b>Item ${n}.</b> and more `)}</p>`,
    "two columns": `<div style="display: flex"><div>${repeat(200, (n) => `<p>Item ${n}.</p>`)}</div><div>${repeat(200, (n) => `<p>Item ${n + 200}. and more words</p>`)}</div></div>`,
  };
  test.for(Object.entries(LAYOUTS))(
    "can be read to its end by its notes: %s",
    async ([, html], { server, isolated }) => {
      const tools = await isolated({ maxReadChars: 2500 });
      await tools.ok("navigate", { url: server.page(html) });
      expect((await readThrough(tools, 2500)).size).toBe(400);
    },
  );

  test("is read whole with no bound", async ({ server, isolated }) => {
    const tools = await isolated({ maxReadChars: Infinity });
    await tools.ok("navigate", { url: server.page(rows(2000)) });
    await tools.ok("scroll", { direction: "down", amount: 9000 });
    const text = await tools.ok("read_page");
    expect(items(text)).toHaveLength(2000);
    expect(text).not.toContain("[note:");
  });

  test("is searched whole", async ({ server, open, tools }) => {
    await open(rows(5000));
    await tools.ok("click", { target: await tools.ref("open link for item 4321") });
    expect(server.requests.at(-1)?.path).toBe("/4321");
  });
});

test("a short page is read whole wherever it is scrolled", async ({ open, tools }) => {
  await open(`<p>First</p><div style="height: 1500px"></div><p>Last</p>`);
  await tools.ok("scroll", { direction: "down", amount: 2000 });
  expect(body(await tools.ok("read_page"))).toBe("First\nLast");
});

test("a read never answers for a page that has changed", async ({ open, tools }) => {
  await open(`<style></style><p><span>Price</span> <span>Offer</span></p>
    <button onclick="document.styleSheets[0].insertRule('span + span { opacity: 0 }')">Hide</button>`);
  expect(await tools.ok("read_page")).toContain("Offer");
  await tools.ok("click", { target: await tools.ref("Hide") });
  expect(await tools.ok("read_page")).not.toContain("Offer");
});

test("tables keep their shape, lists their numbers, and code its white space", async ({ open, tools }) => {
  await open(`<table><tr><th rowspan="2">Day<th colspan="2">Hours<tr><td>a|b<td><p>9</p><p>to 5</p><tr><td>Sun<td><td>Shut</table>
    <ol start="3"><li>Three<ul><li>Inner</ul><li>Four</ol><p>Was <del>10</del> now 8<br>Next</p>
    <pre>if (a) {\n  <b>go</b>  <i>now</i>\n\n}</pre>`);
  expect(body(await tools.ok("read_page")).split("\n")).toEqual([
    "| Day | Hours | |",
    "| | a\\|b | 9 to 5 |",
    "| Sun | | Shut |",
    "3. Three",
    " - Inner",
    "4. Four",
    "Was ~~10~~ now 8",
    "Next",
    "```",
    "if (a) {",
    "  go  now",
    "",
    "}",
    "```",
  ]);
});

test("a list in navigation keeps its nesting, and has no bullets", async ({ open, tools }) => {
  await open(`<nav><ul><li><a href="/a">Tea</a><ul><li>Green</ul></ul></nav><ul><li>Plain</ul>`);
  expect(body(await tools.ok("read_page"))).toBe("<nav>\n[Tea][e1]\n Green\n</nav>\n- Plain");
});

test("a link that leaves the site says where to", async ({ open, tools }) => {
  await open(
    `<a href="/in">In</a> <a href="https://www.example.org/a?b">Out</a> <a href="/\\example.net">Sly</a> <a href="mailto:a@example.org">Mail</a>`,
  );
  expect(body(await tools.ok("read_page"))).toBe(
    "[In][e1] [Out][e2](example.org) [Sly][e3](example.net) [Mail][e4](mailto:)",
  );
});

const MODALS = {
  "a modal dialog": `<dialog><button>Save</button></dialog><script>document.querySelector("dialog").showModal()</script>`,
  "an overlay": `<div style="position: fixed; inset: 0; background: #0008"><form style="margin: 200px; background: #fff"><button>Save</button></form></div>`,
  "a backdrop beside a panel": `<div style="position: fixed; inset: 0; background: #0008"></div><div style="position: fixed; top: 100px; left: 100px"><button>Save</button></div>`,
};
test.for(Object.entries(MODALS))("what %s blocks is set apart", async ([, modal], { open, tools }) => {
  await open(`<h1>Settings</h1><button>Save</button>${modal}`);
  const [front = "", behind = ""] = (await tools.ok("read_page")).split(/\[note: The rest is behind/);
  expect(front).not.toContain("Settings");
  expect(behind).toContain("Settings");
  expect(await tools.ref("Save")).toBe(refIn(front, "Save"));
  expect(refIn(behind, "Save")).not.toBe(refIn(front, "Save"));
});

test("an app's own fixed shell is no modal", async ({ open, tools }) => {
  await open(
    `<div style="position: fixed; inset: 0; z-index: -1"></div><button>Menu</button><main style="position: absolute; inset: 40px 0 0"><button>Save</button></main>`,
  );
  expect(await tools.ok("read_page")).not.toContain("behind");
});

test("a long line is never cut inside a ref", async ({ open, tools }) => {
  const reports: string[] = [];
  for (let length = 98; length < 106; length += 2) {
    await open(`<button onclick="line.hidden = false">Show</button>
      <p id="line" hidden>${"word ".repeat(118)}at <a href="/">${"x".repeat(length)}</a></p>`);
    reports.push(await tools.ok("click", { target: await tools.ref("Show") }));
  }
  expect(reports.join()).toContain("…");
  expect(reports.join()).not.toMatch(/\[(e\d*)?…/);
});
