import { createComputerToolset } from "../../lib/index.js";
import { scriptedModel } from "../../lib/testing.js";
import { at, pngSize, TELL, told } from "../support/events.js";
import { expect, test } from "../support/index.js";
import { closedPort } from "../support/sockets.js";

const click = (x, y, button = "left", keys?) => ({ type: "click", x, y, button, keys }) as any;
const type = (text) => ({ type: "type", text }) as const;

/** Executes one computer call, and gives its screenshot. */
async function act(driver, ...actions) {
  const call = {
    type: "computer_call",
    id: "cu_1",
    call_id: "call_1",
    status: "completed",
    actions,
  } as const;
  return (await createComputerToolset(driver).execute(call)).output;
}

test("a model's run fills a form and sends it with a line break", async ({ isolated, server }) => {
  const tools = await isolated({ secrets: { pw: { value: "swordfish-77", domains: ["127.0.0.1"] } } });
  const form = `<form action=${server.route("/login", "Welcome")}><input name=user value=old ${at(0, 0)}><input name=pw type=password><button>Go</button>`;
  await tools.ok("navigate", { url: server.page(form) });
  const model = scriptedModel([
    { computer: [{ type: "screenshot" }] },
    { computer: [click(50, 50), { type: "keypress", keys: ["CTRL", "A"] }, type("Zoë O'Neil\t{{pw}}\n")] },
    "Signed in.",
  ]);
  const response = await createComputerToolset(tools.driver).run(model, { model: "any", input: "Sign in." });

  expect(response.output_text).toBe("Signed in.");
  expect(Object.fromEntries(server.hits("/login")[0]!.query)).toEqual({
    user: "Zoë O'Neil",
    pw: "swordfish-77",
  });
});

test("each pointer action reaches the page", async ({ driver, open, server }) => {
  await open(`${TELL}<script>for (const type of ["auxclick", "dblclick"]) addEventListener(type, (e) => tell(type, e.button, e.shiftKey))</script>
    <div ${at(0, 200)} onmouseenter="tell('enter', event.altKey)"></div>
    <input type=range value=0 ${at(200, 0)} onchange="tell('range', value)">`);
  const drag = {
    type: "drag",
    path: [
      { x: 205, y: 50 },
      { x: 5000, y: 50 },
    ],
  };
  const screenshot = await act(
    driver,
    click(600, 9, "wheel", ["SHIFT"]),
    { type: "double_click", x: 600, y: 9 },
    { type: "move", x: 50, y: 250, keys: ["ALT"] },
    drag,
  );

  expect(told(server)).toEqual(["auxclick 1 true", "dblclick 0 false", "enter true", "range 100"]);
  expect(pngSize(screenshot.image_url)).toEqual([1280, 720]);
});

test("the wheel scrolls what is under its point, both ways, before the next action", async ({
  driver,
  open,
  server,
}) => {
  await open(`${TELL}<body style="height:5000px" onkeydown="tell(pane.scrollLeft, pane.scrollTop, scrollY)">
    <div ${at(0, 0, 300, 300)}><div id=pane style="height:100%;overflow:auto"><div style="width:2000px;height:2000px"></div></div></div>`);
  const scroll = (x, scroll_x, scroll_y) => ({ type: "scroll", x, y: 100, scroll_x, scroll_y });
  await act(
    driver,
    scroll(100, 40, 120),
    type("?"),
    scroll(800, 0, 500),
    type("?"),
    scroll(800, 0, -200),
    type("?"),
  );

  expect(told(server)).toEqual(["40 120 0", "40 120 500", "40 120 300"]);
});

test("an option of a native select can be clicked where the screenshot shows it", async ({
  driver,
  open,
  server,
}) => {
  const options = ["Apple", "Banana", "Cherry"]
    .map((name) => `<option style="height:40px;padding:0">${name}`)
    .join("");
  await open(
    `${TELL}<select ${at(0, 0, 200, 30)} onchange="tell(value, event.isTrusted)">${options}</select>`,
  );
  await act(driver, click(50, 15));
  await act(driver, click(50, 90));

  expect(told(server)).toEqual(["Banana true"]);
});

test("what cannot be done has no effect, and the run goes on", async ({ driver, open, server }) => {
  await open(
    `${TELL}<body onkeydown="tell(event.key)"><a ${at(0, 0)} href="http://127.0.0.1:${await closedPort()}/">Dead</a>`,
  );
  await act(
    driver,
    type("hi"),
    click(9000, 9),
    click(-1, 9),
    { type: "keypress", keys: ["NONSENSE"] },
    { type: "keypress", keys: [] },
    { type: "drag", path: [] },
  );
  await act(driver, click(9, 9, "forward"), type(""), click(50, 50), type("!"));

  expect(told(server)).toEqual(["h", "i", "!"]);
});

test("the screen follows a popup, its closing, and the back button", async ({ driver, open, server }) => {
  const page = (name, html) => `${TELL}<body onkeydown="tell('${name}')">${html}`;
  const popup = server.page(page("popup", `<button ${at(0, 0)} onclick="window.close()">Close</button>`));
  const next = server.page(page("next", ""));
  await open(
    page(
      "first",
      `<button ${at(0, 0)} onclick="window.open('${popup}')">Open</button><a ${at(200, 0)} href=${next}>Next</a>`,
    ),
  );
  await act(driver, click(50, 50), type("?"), click(50, 50));
  await expect.poll(() => driver.state().tabs).toHaveLength(1);
  await act(driver, type("?"), click(250, 50), type("?"), click(0, 0, "back"), type("?"));

  expect(told(server)).toEqual(["popup", "first", "next", "first"]);
});

test("screenshots go through the application's upload, and a lost browser ends the run", async ({
  isolated,
}) => {
  const { driver } = await isolated({ screenshot: { upload: () => "file-1" }, logging: { level: "off" } });
  expect(await act(driver, { type: "wait" })).toEqual({ type: "computer_screenshot", file_id: "file-1" });
  await driver.close();
  await expect(act(driver, click(1, 1))).rejects.toThrow("browser has closed");
});
