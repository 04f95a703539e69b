// Real widgets from npm, each judged by the state that its application keeps.
import { describe, expect, refIn, test as staged } from "../support/stage.js";
import { bundle } from "./widgets/bundle.js";

const test = staged.extend<{ mount: (entry: string, html?: string) => Promise<string> }>({
  mount: ({ server, stage }, use) =>
    use(async (entry, html = "") => {
      server.route("/app.js", { headers: { "content-type": "text/javascript" }, body: await bundle(entry) });
      return stage.show(`<body>${html}<script src="/app.js"></script>`);
    }),
});
const app = (name: string) => ["react.jsx", `<div data-app="${name}"></div>`] as const;

describe("React", () => {
  test("a controlled form takes every kind of value", async ({ stage, mount }) => {
    await mount(...app("Form"));
    await stage.type("Name", "Ada O'Neil #1.");
    expect(await stage.type("Voucher", "spring")).toContain('holds "SPRING"');
    await stage.type("Day", "2031-02-03");
    await stage.type("Seats", "7");
    await stage.select("Plan", "Team");
    await stage.click("Terms");
    await stage.click("Send it");
    expect(await stage.state("app")).toEqual({
      name: "Ada O'Neil #1.",
      code: "SPRING",
      day: "2031-02-03",
      seats: "7",
      plan: "team",
      terms: true,
      sent: true,
    });
  });

  test("a value that the application rejects is an error", async ({ stage, mount }) => {
    await mount(...app("Form"));
    await expect(stage.type("Frozen", "thawed")).rejects.toThrow('holds "fixed"');
    await expect(stage.type("Frozen", "fix")).rejects.toThrow('holds "fixed"');
    await expect(stage.select("Plan", "Gold")).rejects.toThrow("refused or undone");
    expect(await stage.state("app.plan")).toBe("free");
  });

  test("react-select: single, multiple and unsearchable", async ({ stage, mount }) => {
    await mount(...app("Selects"));
    await stage.select("Favourite", "Apple pie");
    await stage.select("Favourite", "Apple");
    await stage.select("Basket dropdown", "Cherry", "Banana");
    await stage.select("Dessert", "Damson");
    await expect(stage.select("Favourite dropdown", "Quince")).rejects.toThrow(/no option[^]*Banana/);
    expect(await stage.state("app")).toEqual({ one: "apple", many: ["cherry", "banana"], plain: "damson" });
  });

  test("a virtualised list scrolls to a far row", async ({ stage, mount }) => {
    const first = refIn(await mount(...app("Orders")), /(?<=Order 2 )/);
    const shown = await stage.ok("scroll", { direction: "down", amount: 6000 });
    expect(await stage.error("click", { target: first })).toContain("stale");
    await stage.ok("click", { target: refIn(shown, "Order 204") });
    expect(await stage.state("app")).toEqual({ opened: 204 });
  });
});

describe("MUI", () => {
  test("selects, autocomplete, switch and slider", async ({ stage, mount }) => {
    await mount(...app("Material"));
    await stage.select("Fruit", "Cherry");
    await stage.select("Jam", "Damson");
    await stage.click("Alerts");
    await stage.type("Volume", "55");
    await stage.select("Several", "Apple", "Banana");
    expect(await stage.state("app")).toEqual({
      fruit: "Cherry",
      jam: "Damson",
      alerts: true,
      volume: 55,
      several: ["Apple", "Banana"],
    });
  });

  test("a date is picked from what each click answers", async ({ stage, mount }) => {
    const page = await mount(...app("Dates"));
    const march = await stage.ok("click", { target: refIn(page, "Choose date") });
    const april = await stage.ok("click", { target: refIn(march, "Next month") });
    expect(april).toContain("April 2031");
    await stage.ok("click", { target: refIn(april, '"17"') });
    expect(await stage.state("app.day")).toBe("2031-04-17");
  });

  test("a date is typed section by section", async ({ stage, mount }) => {
    await mount(...app("Dates"));
    await stage.type("Month", "11");
    await stage.type("Day", "25");
    await stage.type("Year", "2032");
    expect(await stage.state("app.day")).toBe("2032-11-25");
  });
});

test("Shoelace's form controls and dialog", async ({ stage, mount }) => {
  await mount(
    "shoelace.js",
    `<form><sl-input name=who label=Guest></sl-input>
      <sl-select name=room label=Room><sl-option value=s>Single</sl-option><sl-option value=d>Double</sl-option></sl-select>
      <sl-checkbox name=cot>Cot</sl-checkbox><sl-switch name=late>Late arrival</sl-switch>
      <sl-radio-group name=pay label=Payment><sl-radio value=now>Now</sl-radio><sl-radio value=desk>At the desk</sl-radio></sl-radio-group>
    </form><sl-button onclick="ask.show()">Book</sl-button>
    <sl-dialog id=ask label="Sure?"><sl-button slot=footer onclick="hits.push('booked')">Confirm</sl-button></sl-dialog>`,
  );
  await stage.type("Guest", "Ada");
  await stage.select("Room", "Double");
  for (const name of ["Cot", "Late arrival", "At the desk"]) await stage.click(name);
  await stage.ok("click", { target: refIn(await stage.click("Book"), "Confirm") });
  expect(await stage.state("[Object.fromEntries(new FormData(document.forms[0])), hits]")).toEqual([
    { who: "Ada", room: "d", cot: "on", late: "on", pay: "desk" },
    ["booked"],
  ]);
});

describe("editors", () => {
  test("CodeMirror takes code as written, short or long", async ({ stage, mount }) => {
    await mount("editors.js");
    const target = await stage.ref("Source");
    const long = Array.from({ length: 300 }, (_, line) => `step(${line});`).join("\n");
    for (const text of ['if (a) {\n  say("hi");\n}', "f(", long, ""]) {
      await stage.ok("type", { target, text });
      expect(await stage.state("code.state.doc.toString()")).toBe(text);
    }
  });

  test("ProseMirror replaces, appends and splits paragraphs", async ({ stage, mount }) => {
    await mount("editors.js");
    const paragraphs = "prose.state.doc.children.map((paragraph) => paragraph.textContent)";
    await stage.type("Story", "First draft");
    await stage.type("Story", "Once upon\na time");
    await stage.ok("key", { keys: ["Enter"] });
    await stage.ok("type", { text: "The end." });
    expect(await stage.state(paragraphs)).toEqual(["Once upon", "a time", "The end."]);
  });
});
