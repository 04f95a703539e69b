// A form's fields, and a document's images, shadow the properties that they are named after. A page that
// names one after every property must behave exactly as the same page with harmless names does.
import { fetched, paragraph, paragraphs } from "../fetch/pages.js";
import { outline, recordIn } from "../recorder/support.js";
import { offering } from "../support/grants.js";
import { expect, test } from "../support/index.js";
import { LOG, logged } from "../support/page-log.js";

/** Gives every form its fields. With a prefix, they shadow nothing. */
const naming = (prefix: string) => `<script>{
  const tags = (type, tag) => {
    const names = new Set(["then", "toJSON", "labels", "value", "type", "open", "href", "control", "host", "data"]);
    for (let at = type.prototype; at; at = Object.getPrototypeOf(at))
      for (const name of Object.getOwnPropertyNames(at)) names.add(name);
    return [...names].map((name) => "<" + tag + ' hidden name="${prefix}' + name + '">').join("");
  };
  const [fields, images] = [tags(HTMLFormElement, "input type=hidden"), tags(Document, "img")];
  for (const form of document.querySelectorAll("form")) form.insertAdjacentHTML("beforeend", fields);
  document.body.insertAdjacentHTML("beforeend", images);
}</script>`;

const APP = `${LOG}<title>Order</title><h1 id=heading>Order</h1>
  <form action=/sent method=post aria-labelledby=heading style="height:330px;overflow:auto;position:relative">
    <label>Name <input name=who></label><label>Secret <input type=password name=secret></label>
    <select aria-label=Size name=size><option>Small<option>Large</select>
    <label><input type=checkbox name=gift> Gift</label><input type=file aria-label=Photo name=photo>
    <div id=city role=combobox tabindex=0 aria-label=City onclick="cities.hidden = false">Choose</div>
    <div id=cities role=listbox hidden onclick="log(city.textContent = event.target.textContent); cities.hidden = true">
      <div role=option>Oslo</div><div role=option>Rome</div></div>
    <p class=private>Balance 12</p><div style="height:900px"></div><button>Send</button>
  </form>
  <form id=extra hidden style="position:fixed;right:0;top:0;background:#eee"><p>Extra options</p></form>
  <button id=more>More</button>
  <form id=card role=button tabindex=0 style="cursor:pointer;width:200px">Card</form>
  <form role=button style="width:20px;height:20px;background:red" class=trash></form>
  <form contenteditable aria-label=Notes style="min-height:30px"></form>
  <form id=zone style="height:40px">Drop here</form>
  <script>
    more.onclick = () => Element.prototype.removeAttribute.call(extra, "hidden");
    for (const type of ["click", "mouseenter"]) card.addEventListener(type, () => log("card " + type), { once: true });
    zone.ondragover = (event) => event.preventDefault();
    zone.ondrop = (event) => log("dropped " + event.dataTransfer.files[0].name);
  </script>`;
const MEMBERS = offering(
  "click_at",
  "hover_at",
  "drag_path",
  "hold_keys",
  "set_checked",
  "read_page_scoped",
  "upload_file",
);

test("reads, actions, captures and the recording are unaffected", async ({ isolated, server, tmp }) => {
  server.route("/sent", "Thanks");
  async function play(prefix: string) {
    const uploads = { resolveGrant: (id) => ({ name: `${id}.txt`, buffer: Buffer.from(id) }) };
    const tools = await isolated({ uploads, maskSelectors: [".private"] }, MEMBERS);
    const answers: unknown[] = [];
    const call = async (member, args = {}) => answers.push(await tools.ok(member, args));
    const on = async (member, query, args = {}) => call(member, { target: await tools.ref(query), ...args });
    server.route("/order", `<!doctype html>${APP}${naming(prefix)}`);
    const earlier = logged(server).length;
    const run = await recordIn(tmp, tools.driver, async () => {
      await call("navigate", { url: `${server.origin}/order` });
      answers.push(
        (await tools.call("screenshot")).image,
        (await tools.call("zoom", { region: [0, 0, 300, 300] })).image,
      );
      await call("read_page", { filter: "all" });
      await call("get_page_text");
      await call("read_page_scoped", { root: null, depth: 8, filter: "all" });
      await call("find", { query: "Card" });
      await on("click", "More");
      await call("wait_for", { text: "Extra options", timeout_ms: 1000 });
      await on("type", "Name", { text: "Ada" });
      await call("key", { keys: ["Tab"] });
      await call("type", { text: "hunter22" });
      await on("select_option", "Size", { values: ["Large"] });
      await on("select_option", "City", { values: ["Rome"] });
      await on("set_checked", "Gift", { checked: true });
      await call("upload_file", { grant_id: "photo" });
      await on("hover", "Card");
      await on("click", "Card");
      await on("type", "Notes", { text: "Fragile" });
      await call("hold_keys", { keys: ["Shift"], duration_ms: 10 });
      await on("hover", "Drop here");
      await call("upload_file", { grant_id: "plan" });
      const [from, to] = [
        { x: 600, y: 300 },
        { x: 630, y: 300 },
      ];
      await call("click_at", { ...from, button: "left", click_count: 1, keys: [] });
      await call("drag_path", { path: [from, to], keys: [] });
      await call("hover_at", from);
      await call("scroll", { direction: "down", amount: 200 });
      await on("scroll_to", "Send");
      await on("click", "Send");
    });
    const sent = new URLSearchParams(server.hits("/sent").at(-1)!.body);
    const values = ["who", "secret", "size", "gift", "photo"].map((name) => sent.get(name));
    expect(values).toEqual(["Ada", "hunter22", "Large", "on", "photo.txt"]);
    expect(logged(server).slice(earlier)).toEqual([
      "Rome",
      "card mouseenter",
      "card click",
      "dropped plan.txt",
    ]);
    return { answers, steps: run.steps.map(outline).filter((step) => !/^(page_read|network)/.test(step)) };
  }
  const harmless = await play("x-");
  expect(harmless.steps).toContain("form_submit POST /sent");
  expect(await play("")).toEqual(harmless);
});

test("a web fetch is unaffected", async ({ server }) => {
  const html = `<title>Harbour</title><form style="height:100vh;overflow:auto"><article>${paragraphs(30)}</article>
      <a href=/more>More</a></form><form style="opacity:0">A hidden offer of some length</form>
    <form role=dialog class=cookie-consent style="position:fixed;inset:0;background:#fff">
      <p>We use cookies.</p><button type=button>Accept all</button></form>`;
  for (const params of [{}, { extractText: false }, { selector: "form" }]) {
    const read = async (prefix: string) =>
      (await fetched({ url: server.page(html + naming(prefix)), ...params })).content;
    const harmless = await read("x-");
    expect(harmless).toContain(paragraph(29));
    expect(await read("")).toBe(harmless);
  }
});
