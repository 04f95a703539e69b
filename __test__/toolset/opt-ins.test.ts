import { at, pngSize, TELL, told } from "../support/events.js";
import { offering } from "../support/grants.js";
import { describe, expect, refIn, test } from "../support/index.js";

const OPT_INS = offering("click_at", "hover_at", "drag_path", "hold_keys", "set_checked", "read_page_scoped");
const click = (x, y, more = {}) => ({
  x,
  y,
  button: "left" as const,
  click_count: 1 as const,
  keys: [],
  ...more,
});
const path = (...points) => ({ path: points.map(([x, y]) => ({ x, y })), keys: [] });
const listen = (types, words) =>
  `${TELL}<script>for (const type of "${types}".split(" ")) addEventListener(type, (e) => tell(type, ${words}))</script>`;

describe("click_at and hover_at", () => {
  test("hit the pixel that the screenshot shows, in an odd viewport and after scrolling", async ({
    isolated,
    server,
  }) => {
    const tools = await isolated({ viewport: { width: 1537, height: 333 } }, OPT_INS);
    const cells = [
      [0, 0],
      [700, 150],
      [1500, 329],
    ] as const;
    const buttons = cells.map(([x, y]) => `<button ${at(x, y + 1000, 4, 4)} id=c${x}></button>`).join("");
    await tools.ok("navigate", {
      url: server.page(`${listen("click", "e.target.id")}<body style="height:3000px">${buttons}`),
    });
    await tools.ok("scroll", { direction: "down", amount: 1000 });

    expect(pngSize((await tools.call("screenshot")).image)).toEqual([1537, 333]);
    for (const [x, y] of cells) await tools.ok("click_at", click(x + 2, y + 2));
    expect(await tools.error("click_at", click(1537, 10))).toContain(
      "outside the viewport, which is 1537 by 333",
    );
    expect(await tools.error("hover_at", { x: 10, y: 333 })).toContain("outside the viewport");
    expect(told(server)).toEqual(["click c0", "click c700", "click c1500"]);
  });

  test("carry the button, the count and the modifiers, and let go of them", async ({ isolated, server }) => {
    const tools = await isolated({}, OPT_INS);
    await tools.ok("navigate", {
      url: server.page(listen("mouseup dblclick", "e.button, e.detail, e.shiftKey, e.altKey")),
    });
    await tools.ok("click_at", click(50, 50, { keys: ["Shift", "Alt"] }));
    await tools.ok("click_at", click(50, 50, { click_count: 2 }));
    await tools.ok("click_at", click(50, 50, { button: "middle" }));
    await tools.ok("click_at", click(50, 50, { button: "right" }));

    expect(told(server)).toEqual([
      "mouseup 0 1 true true",
      "mouseup 0 1 false false",
      "mouseup 0 2 false false",
      "dblclick 0 2 false false",
      "mouseup 1 1 false false",
      "mouseup 2 1 false false",
    ]);
  });

  test("reach a cross-site frame straight after a scroll", async ({ isolated, server }) => {
    const tools = await isolated({}, OPT_INS);
    const frame = server.cross(server.page(listen("click", "'frame', e.clientX, e.clientY")));
    await tools.ok("navigate", {
      url: server.page(
        `${listen("click", "'top'")}<body style="height:9000px"><iframe ${at(100, 2100, 200, 200)} src="${frame}"></iframe>`,
      ),
    });
    for (let round = 0; round < 3; round++) {
      await tools.ok("scroll", { direction: "down", amount: 2000 });
      await tools.ok("click_at", click(130, 140));
      await tools.ok("scroll", { direction: "up", amount: 2000 });
      await tools.ok("click_at", click(130, 140));
    }
    expect(told(server)).toEqual([1, 2, 3].flatMap(() => ["click frame 30 40", "click top"]));
  });

  test("a hover opens a menu, and presses nothing", async ({ isolated, server }) => {
    const tools = await isolated({}, OPT_INS);
    const style = "<style>nav a { display: none } nav:hover a { display: block }</style>";
    await tools.ok("navigate", {
      url: server.page(
        `${listen("mouseover mousedown", "e.target.localName")}${style}<nav ${at(200, 200)}>Menu<a href=/x>Settings</a></nav>`,
      ),
    });

    expect(await tools.ok("hover_at", { x: 290, y: 290 })).toContain("Settings");
    expect(told(server).filter((line) => line !== "mouseover html")).toEqual(["mouseover nav"]);
  });
});

describe("drag_path", () => {
  test("visits each point with the button down", async ({ isolated, server }) => {
    const tools = await isolated({}, OPT_INS);
    await tools.ok("navigate", {
      url: server.page(listen("mousedown mousemove mouseup", "e.clientX, e.clientY, e.buttons, e.shiftKey")),
    });
    await tools.ok("drag_path", { ...path([10, 20], [60, 70], [200, 30]), keys: ["Shift"] });

    const atPoints = told(server).filter((line) => / (10 20 1|60 70|200 30) /.test(line));
    expect([...new Set(atPoints)]).toEqual([
      "mousedown 10 20 1 true",
      "mousemove 60 70 1 true",
      "mousemove 200 30 1 true",
      "mouseup 200 30 0 true",
    ]);
    const before = told(server);
    expect(await tools.error("drag_path", path([10, 20], [5000, 20]))).toContain("outside");
    expect(told(server)).toEqual(before);
  });

  const card = `<div draggable=true ${at(0, 0)} ondragstart="event.dataTransfer.setData('text', 'card')" ondragend="tell('end', event.dataTransfer.dropEffect)">Card</div>`;
  const bin = `<div ${at(300, 0)} ondragover="event.preventDefault()" ondrop="tell('drop', event.dataTransfer.getData('text'))">Bin</div>`;

  test.for(["the page", "a cross-site frame"])(
    "drops by HTML5 drag and drop in %s",
    async (where, { isolated, server }) => {
      const tools = await isolated({}, OPT_INS);
      const board = server.page(TELL + card + bin);
      await tools.ok("navigate", {
        url:
          where === "the page"
            ? board
            : server.page(`<iframe ${at(20, 20, 600, 300)} src="${server.cross(board)}"></iframe>`),
      });

      await tools.ok("drag_path", path([50, 50], [350, 50]));
      await expect.poll(() => told(server)).toEqual(["drop card", "end copy"]);
      await tools.ok("drag_path", path([50, 50], [100, 150], [200, 200]));
      await expect.poll(() => told(server)).toEqual(["drop card", "end copy", "end none"]);
    },
  );
});

describe("hold_keys", () => {
  const keys = listen("keydown keyup", "e.key, e.code");

  test("presses in order, holds, and releases in reverse", async ({ isolated, server }) => {
    const tools = await isolated({}, OPT_INS);
    const timer =
      "<script>let t; onkeydown = (e) => (t ??= e.timeStamp); onkeyup = (e) => e.key == 'Shift' && tell(e.timeStamp - t >= 150)</script>";
    await tools.ok("navigate", { url: server.page(keys + timer) });
    await tools.ok("hold_keys", { keys: ["Shift", "w", "ArrowUp"], duration_ms: 150 });
    expect(await tools.error("hold_keys", { keys: ["a", "Nonsense"], duration_ms: 1 })).toContain(
      "not a key",
    );

    const held = ["Shift ShiftLeft", "W KeyW", "ArrowUp ArrowUp"];
    expect(told(server)).toEqual([
      ...held.map((key) => `keydown ${key}`),
      ...held.toReversed().map((key) => `keyup ${key}`),
      "true",
    ]);
  });

  test("lets go when it is cancelled", async ({ isolated, server }) => {
    const tools = await isolated({}, OPT_INS);
    await tools.ok("navigate", { url: server.page(keys) });
    const cancel = new AbortController();
    const holding = tools.call("hold_keys", { keys: ["d"], duration_ms: 3000 }, cancel);
    await server.waitForRequest("/told");
    cancel.abort(new Error("enough"));

    await expect(holding).rejects.toThrow("enough");
    await expect.poll(() => told(server)).toEqual(["keydown d KeyD", "keyup d KeyD"]);
  });
});

test("set_checked clicks only to change, and says when the page would not", async ({ isolated, server }) => {
  const tools = await isolated({}, OPT_INS);
  const url = server.page(`${listen("change", "e.target.id, e.target.checked")}
    <label><input type=checkbox id=news> News</label> <label><input type=radio id=red style="display:none"> Red</label>
    <label><input type=checkbox onclick="return false"> Locked</label> <button onclick="tell('button')">Save</button>
    <label><input type=checkbox id=all> Everything</label><script>document.getElementById("all").indeterminate = true</script>
    <div role=switch aria-checked=false onclick="tell('switch', (this.ariaChecked = this.ariaChecked != 'true'))">Dark</div>`);
  await tools.ok("navigate", { url });
  const set = async (name, checked) => tools.call("set_checked", { target: await tools.ref(name), checked });

  for (const [name, checked] of [
    ["News", true],
    ["News", true],
    ["News", false],
    ["Red", true],
    ["Dark", true],
    ["Everything", false],
  ]) {
    expect(await set(name, checked), `${name}`).toMatchObject({ ok: true });
  }
  expect((await set("Red", false)).error).toContain("cannot be unchecked");
  expect((await set("Locked", true)).error).toContain("still unchecked");
  expect((await set("Save", true)).error).toContain("not a checkbox");
  expect(told(server)).toEqual([
    "change news true",
    "change news false",
    "change red true",
    "switch true",
    "change all true",
    "change all false",
  ]);
});

test("read_page_scoped lists sections and reads one, whose refs then act", async ({ isolated, server }) => {
  const tools = await isolated({}, OPT_INS);
  const frame = server.cross(server.page("<p>Framed words</p><button>Inside</button>"));
  const url =
    server.page(`${TELL}<nav aria-label=Site><a href=/a>Home</a></nav><iframe title=Widget src="${frame}"></iframe>
    <form aria-label=Billing><p>Total due</p><div><div><div><button type=button onclick="tell('paid')">Pay</button></div></div></div></form>`);
  await tools.ok("navigate", { url });
  const { scopes } = (await tools.call("read_page_scoped", { depth: 2 })).result as any;
  const root = (name) => scopes.find(({ label }) => label.includes(name)).ref;

  const billing = await tools.ok("read_page_scoped", { root: root("Billing"), depth: 8 });
  expect(billing).toContain("Total due");
  expect(billing).not.toContain("Home");
  expect(await tools.ok("read_page_scoped", { root: root("Billing"), depth: 1 })).not.toContain("Pay");
  expect(await tools.ok("read_page_scoped", { root: root("Widget"), depth: 8 })).toContain("Framed words");
  expect(await tools.error("click", { target: root("Billing") })).toContain("names a section");
  expect(await tools.error("read_page_scoped", { root: refIn(billing, "Pay"), depth: 2 })).toContain(
    "not a section",
  );
  await tools.ok("click", { target: refIn(billing, "Pay") });
  expect(told(server)).toEqual(["paid"]);
});
