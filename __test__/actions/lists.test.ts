// `select_option` on options with descriptions, on lists that stay open, and on very long selects.
import { expect, test } from "../support/stage.js";

const TOGGLE = `option.ariaSelected = option.ariaSelected !== "true"`;
const MARKED = `[...document.querySelectorAll("[aria-selected=true] b")].map((name) => name.textContent)`;

/** A multiple list that stays open until Escape, and whose combobox never shows what is chosen. */
const picker = (options: string[][], onclick = TOGGLE) => `
  <div id=box role=combobox tabindex=0 aria-label=Topics aria-expanded=false>Topics</div>
  <div id=list role=listbox aria-multiselectable=true hidden style="position:absolute;background:#eee">
    ${options.map(([name, about]) => `<div role=option><b>${name}</b><div>${about}</div></div>`).join("")}
  </div><button onclick="hits.push('saved')">Save</button><script>
    const show = (open) => { list.hidden = !open; box.ariaExpanded = open };
    box.onclick = () => show(true);
    onkeydown = (event) => event.key === "Escape" && show(false);
    for (const option of list.children) option.onclick = () => { ${onclick} };
  </script>`;
const TOPICS = [
  ["bug", "Something is broken"],
  ["bug report", "A long account. ".repeat(20)],
  ["idea", "Something new"],
];

test("options are named by their first line, and the list is closed afterwards", async ({ stage }) => {
  await stage.show(picker(TOPICS));
  await stage.select("Topics dropdown", "bug", "idea");
  expect(await stage.state(`[${MARKED}, list.hidden]`)).toEqual([["bug", "idea"], true]);
  await stage.select("Topics dropdown", "idea", "Bug report");
  expect(await stage.state(`[${MARKED}, list.hidden]`)).toEqual([["bug report", "idea"], true]);
  await stage.click("Save");
  expect(await stage.state("hits")).toEqual(["saved"]);
});

test("a list in a dialog is left open, since Escape would close the dialog", async ({ stage }) => {
  await stage.show(`<dialog id=form style="width:600px;height:400px">${picker(TOPICS)}</dialog>
    <script>form.showModal()</script>`);
  expect(await stage.select("Topics dropdown", "bug")).toContain("still open");
  expect(await stage.state(`[${MARKED}, form.open]`)).toEqual([["bug"], true]);
});

const HIGHLIGHT = `<script>list.firstElementChild.ariaSelected = true;
  list.onmousemove = ({ target }) => {
    for (const option of list.children) option.ariaSelected = option.contains(target);
  }</script>`;

test.for([
  ["a description", picker(TOPICS), "Something new", /no option/],
  [
    "two options with one first line",
    picker([
      ["Paris", "France"],
      ["Paris", "Texas"],
    ]),
    "Paris",
    /several options/,
  ],
  ["an option that is only highlighted", picker(TOPICS, "") + HIGHLIGHT, "bug", /refused or undone/],
] as const)("it is an error to choose %s", async ([, html, value, cause], { stage, isolated }) => {
  const tools = await isolated({ timeouts: { usable: 400 } });
  await tools.ok("navigate", { url: stage.serve(html, "page") });
  const target = await tools.ref("Topics dropdown");
  expect(await tools.error("select_option", { target, values: [value] })).toMatch(cause);
});

test("a select's 12,000th option is chosen, and read back", async ({ stage }) => {
  const options = Array.from({ length: 12_000 }, (_, at) => `<option>Part ${at + 1}`).join("");
  await stage.show(`<select id=parts aria-label=Parts>${options}</select>`);
  expect(await stage.select("Parts", "Part 12000")).toContain('holds "Part 12000"');
  expect(await stage.state("parts.selectedIndex")).toBe(11_999);
  expect(await stage.ok("read_page", { filter: "all" })).toMatch(/= "Part 12000".*thousands more/);
});

/** A combobox that a click opens and closes. Its list holds links, with no role of option. */
const LINK_LIST = `<a href="#" onclick="hits.push('settings')">Settings</a>
  <div id=box role=combobox tabindex=0 aria-label=Topics aria-expanded=false>Topics <span id=shown></span>
    <div id=list role=listbox hidden style="position:absolute;background:#eee">
      <a href="#">bug</a><br><a href="#">idea</a></div></div><script>
    box.onclick = ({ target }) => {
      if (target.href) return shown.append(Object.assign(document.createElement("b"), { textContent: target.text }), " ");
      box.ariaExpanded = list.hidden;
      list.hidden = !list.hidden;
    };
  </script>`;

test("a list of links stays open between values", async ({ stage }) => {
  await stage.show(LINK_LIST);
  await stage.ok("select_option", { target: await stage.ref("Topics dropdown"), values: ["bug", "idea"] });
  expect(await stage.state("shown.textContent")).toBe("bug idea ");
});

test("the text of an open list of links does not confirm a choice", async ({ stage }) => {
  await stage.show(LINK_LIST + "<script>list.onclick = (event) => event.stopPropagation()</script>");
  expect(await stage.select("Topics dropdown", "bug")).toContain("does not say what is chosen");
  expect(await stage.state("shown.textContent")).toBe("");
});

test("a link outside an open list is not one of its options", async ({ stage }) => {
  await stage.show(LINK_LIST);
  const target = await stage.ref("Topics dropdown");
  await stage.ok("click", { target });
  expect(await stage.error("select_option", { target, values: ["Settings"] })).toMatch(/showed: bug; idea$/);
  expect(await stage.state("hits")).toEqual([]);
});

/** A multiple list that leaves out what is chosen, which it shows as tags. */
const TAGS = `<div><span id=tags><span>Rust</span></span> <input id=field role=combobox aria-label=Skills aria-expanded=false></div>
  <div id=list role=listbox aria-multiselectable=true hidden><div role=option>Go</div></div><script>
    field.onclick = () => (field.ariaExpanded = !(list.hidden = false));
    list.onclick = ({ target }) => {
      target.role = null;
      tags.append(target);
      field.ariaExpanded = !(list.hidden = true);
    };
  </script>`;

test("a choice that the list leaves out is not said to be gone", async ({ stage }) => {
  await stage.show(TAGS);
  expect(await stage.select("Skills", "Go")).toContain("Any earlier choice that it still shows remains");
  expect(await stage.state("tags.textContent")).toBe("RustGo");
});

test("a missing option that the widget already shows may be chosen", async ({ stage }) => {
  await stage.show(TAGS);
  const select = async (value) =>
    stage.error("select_option", { target: await stage.ref("Skills"), values: [value] });
  expect(await select("Rust")).toContain("may be chosen already");
  expect(await select("Java")).not.toContain("may be chosen already");
});

test("a highlighted option is not taken for chosen because the tags are marked too", async ({ stage }) => {
  await stage.show(`<label for=backing>Tools</label>
    <div id=box role=combobox tabindex=0 aria-label=Toolbox aria-expanded=false>
      <select id=backing multiple style="position:absolute;opacity:0;pointer-events:none"><option selected>Saw<option>Drill<option>File</select>
      <div id=tags role=listbox><div role=option aria-selected=true>Saw</div></div>
      <div id=list role=listbox aria-multiselectable=true hidden style="position:absolute">
        <div role=option aria-selected=true>Drill</div><div role=option>File</div>
      </div>
    </div><script>
      const show = (open) => (box.ariaExpanded = !(list.hidden = !open));
      box.onclick = () => show(true);
      onkeydown = () => show(false);
      list.onmouseover = ({ target }) => [...list.children].forEach((at) => (at.ariaSelected = at === target));
      list.onclick = ({ target }) => {
        [...backing.options].find((at) => at.text === target.textContent).selected = true;
        tags.append(target);
      };
    </script>`);
  await stage.select("Toolbox combobox", "Drill");
  expect(await stage.state("[...backing.selectedOptions].map((at) => at.text)")).toEqual(["Saw", "Drill"]);
});
