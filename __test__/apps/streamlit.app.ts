// A Streamlit form, judged by the values that its script receives on the server.
import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { streamlit } from "./harness/applications.js";
import { becomes, expect, never, type Session, shows, startedOrLoading, testOn } from "./harness/index.js";

const test = testOn(streamlit).extend<{ received: (name: string) => () => Promise<unknown> }>({
  received: async ({ backend }, use) => {
    const file = join(backend.folder, "state.json");
    await rm(file, { force: true });
    await use((name) => async () => JSON.parse(await readFile(file, "utf8"))[name]);
  },
});

/** What a field holds before it is sent to the server. */
const draft = (label: string) =>
  `document.querySelector(':is(input, textarea)[aria-label="${label}"]').value`;
const ACTIVE_TAB = `document.querySelector("[role=tab][aria-selected=true]").innerText`;
const LIST_OPEN = `[...document.querySelectorAll("[role=listbox]")].some((list) => list.checkVisibility())`;

async function open(app: Session): Promise<string> {
  const answer = await app.navigate("/", becomes("document.title", "Streamlit"));
  // Each kind of widget loads separately, and moves those below it.
  await app.until(["Customer", "Size", "Toppings", "Gift wrap", "Place order"].map(shows).join(" && "));
  return answer;
}

test("start-up is not answered as a loaded, blank page", async ({ app }) => {
  expect(await open(app)).toMatch(startedOrLoading("Order desk"));
});

test("place an order", async ({ app, received }) => {
  await open(app);
  await app.click("button Place order", never(received("placed")));
  await app.type("textbox Voucher", "FREE", never(draft("Voucher"), "FREE"));
  const tooLong = "Augusta Ada King, Countess of Lovelace";
  await app.type("textbox Customer", tooLong, never(draft("Customer"), tooLong));
  await app.type("textbox Customer", "Ada", becomes(draft("Customer"), "Ada"));
  await app.key("Enter", becomes(received("customer"), "Ada"));
  await app.select("combobox Size", ["Large"], becomes(received("size"), "Large"));
  await app.click("checkbox Gift wrap", becomes(received("gift")));
  await app.click("button Place order", becomes(received("placed")));
});

test("choose toppings in a multiselect, and then remove one", async ({ app, received }) => {
  await open(app);
  const toppings = received("toppings");
  await app.select("combobox Toppings", ["Pineapple"], never(toppings, [expect.anything()]));
  await app.select("combobox Toppings", ["Basil", "Onion"], becomes(toppings, ["Basil", "Onion"]));
  const closed = await app.until(`!${LIST_OPEN}`, 2000).then(
    () => true,
    () => false,
  );
  expect.soft(closed, "select_option closes the list that it opened").toBe(true);
  await app.click("button Remove Basil", becomes(toppings, ["Onion"]));
});

test("set the delivery distance on a slider", async ({ app, received }) => {
  await open(app);
  await app.click("tab Delivery", becomes(ACTIVE_TAB, "Delivery"));
  await app.type("slider Distance", "65", becomes(received("distance"), 65));
  await app.key("ArrowRight", becomes(received("distance"), 66));
  await app.type("slider Distance", "250", never(received("distance"), 250));
});

test("fill in the delivery's boxes, speed and tags", async ({ app, received }) => {
  await open(app);
  await app.click("tab Delivery", becomes(ACTIVE_TAB, "Delivery"));
  await app.click("button Decrement", never(received("boxes"), 0));
  await app.type("textbox Boxes", "4", becomes(draft("Boxes"), "4"));
  await app.key("Enter", becomes(received("boxes"), 4));
  await app.click("button Increment", becomes(received("boxes"), 5));
  await app.click("radio Express", becomes(received("speed"), "Express"));
  await app.type("combobox Tags", "хрупкое", becomes(shows("Add: хрупкое")));
  await app.key("Enter", becomes(received("tags"), ["хрупкое"]));
});

test("upload a stock list, and add notes", async ({ app, received }) => {
  await open(app);
  await app.click("tab Stock", becomes(ACTIVE_TAB, "Stock"));
  const target = await app.ref("textbox Notes");
  const csv = "name,count\nBasil,4\nOnion,9\n";
  const uploaded = await app.upload("button Upload", "stock.csv", csv, becomes(received("upload"), csv));
  await app.until(shows("2 products"));

  const text = "Reorder:\n  - Basil\n  - Onion";
  const next = await app.step("type", { target, text }, becomes(draft("Notes"), text));
  expect
    .soft(uploaded + next, "The upload's changes come with its answer or the next")
    .toContain("stock.csv");
  await app.key("Control+Enter", becomes(received("notes"), text));
});
