// Typing, keys and choices: the field ends up holding what was asked, or the result says otherwise.
import { describe, expect, test } from "../support/stage.js";

describe("type", () => {
  test("keeps punctuation and any script, key by key or at once", async ({ stage }) => {
    await stage.show(`<input id=field aria-label=Field value=old>`);
    const text = `a.b@c.example 'q' #1 <&> "é" 日本 👩‍💻!`;
    await stage.type("Field", text);
    await stage.ok("type", { text });
    expect(await stage.state("field.value")).toBe(text + text);
  });

  test("gives an editor with its own model the first character too", async ({ stage }) => {
    await stage.show(`<div id=editor contenteditable aria-label=Post style="min-height:40px"></div><script>let model = "";
      editor.onbeforeinput = (event) => { event.preventDefault(); editor.textContent = model += event.data ?? "" }</script>`);
    await stage.type("Post", "Hello");
    expect(await stage.state("model")).toBe("Hello");
  });

  test("feeds a field that takes only real keys", async ({ stage }) => {
    await stage.show(`<input id=phone aria-label=Phone><script>let digits = "";
      const draw = () => phone.value = digits.replace(/^(...)(?=.)/, "($1) ");
      phone.oninput = draw;
      phone.onkeydown = (event) => {
        if (phone.selectionEnd > phone.selectionStart) digits = "";
        if (/^\\d$/.test(event.key)) digits += event.key;
        event.preventDefault(); draw() }</script>`);
    expect(await stage.type("Phone", "5550123")).toContain('holds "(555) 0123"');
    expect(await stage.state("digits")).toBe("5550123");
  });

  test("spreads a code over one box for each digit", async ({ stage }) => {
    const box = `<input maxlength=1 aria-label=Digit oninput="this.nextElementSibling?.focus()">`;
    await stage.show(`<form>${box.repeat(4)}</form>`);
    await stage.type("Digit", "4821");
    expect(await stage.state("[...document.forms[0]].map((box) => box.value).join()")).toBe("4,8,2,1");
  });

  test("moves a slider that is built from ARIA", async ({ stage }) => {
    await stage.show(`<div id=heat role=slider tabindex=0 aria-label=Heat aria-valuemin=0 aria-valuemax=50 aria-valuenow=10
      style="height:20px;background:gray" onkeydown="this.ariaValueNow -= { ArrowLeft: 2, ArrowRight: -2 }[event.key] ?? 0"></div>`);
    await stage.type("Heat", "24");
    expect(await stage.state("heat.ariaValueNow")).toBe("24");
    await expect(stage.type("Heat", "7")).rejects.toThrow(/holds "[68]"/);
  });

  test.for([
    ["<input aria-label=Field readonly value=a>", "text", /read-only/, "a"],
    ["<fieldset disabled><input aria-label=Field></fieldset>", "text", /disabled/, ""],
    ["<input aria-label=Field maxlength=3>", "abcdef", /holds "abc"/, "abc"],
    ["<input aria-label=Field type=number>", "ten", /did not take/, ""],
    ["<input aria-label=Field type=date>", "3 May", /YYYY-MM-DD/, ""],
    ["<input aria-label=Field type=checkbox>", "yes", /Use click/, "on"],
    [`<input aria-label=Field oninput="value = value.replace('-', '')">`, "-5", /holds "5"/, "5"],
    [`<input aria-label=Field oninput="value = value.replace('.', '')">`, "1.50", /holds "150"/, "150"],
    [`<input aria-label=Field onfocus="other.focus()"><input id=other>`, "text", /focus/, ""],
  ] as const)("is an error on %s", async ([html, text, cause, left], { stage }) => {
    await stage.show(html);
    await expect(stage.type("Field", text)).rejects.toThrow(cause);
    expect(await stage.state(`document.querySelector("input").value`)).toBe(left);
  });
});

describe("key", () => {
  test("Control+A selects all, so that typing replaces it", async ({ stage }) => {
    await stage.show(`<textarea id=note aria-label=Note>old text</textarea>`);
    await stage.click("Note");
    await stage.ok("key", { keys: ["Control", "a"] });
    await stage.ok("type", { text: "new" });
    expect(await stage.state("note.value")).toBe("new");
  });

  test("says what is now selected, unless that is private", async ({ stage }) => {
    await stage.show(`<div contenteditable aria-label=Story>one two three</div>
      <input aria-label=Card autocomplete=cc-number value=4111111111111111>`);
    await stage.click("Story");
    await stage.ok("key", { keys: ["End"] });
    expect(await stage.ok("key", { keys: ["Control+Shift+ArrowLeft"] })).toContain('"three" is selected');
    await stage.click("Card");
    await stage.ok("key", { keys: ["End"] });
    expect(await stage.ok("key", { keys: ["Shift+ArrowLeft"] })).not.toContain('"1"');
  });
});

/** A combobox whose options exist only while it is open. */
const combobox = (labels: string[], onPick = "box.textContent = label; hits.push(label)") => `<div>
  <div id=box role=combobox aria-label=City aria-expanded=false tabindex=0>Choose</div></div><script>
  box.onclick = () => {
    box.ariaExpanded = true;
    const list = Object.assign(document.createElement("div"), { role: "listbox", style: "max-height:90px;overflow:auto" });
    for (const label of ${JSON.stringify(labels)}) {
      list.append(Object.assign(document.createElement("div"), { role: "option", textContent: label,
        onclick() { list.remove(); box.ariaExpanded = false; ${onPick} } }));
    }
    setTimeout(() => document.body.append(list), 50);
  }</script>`;

describe("select_option", () => {
  test("tells a page that redraws its select from state", async ({ stage }) => {
    await stage.show(`<div id=host></div><script>let size = "S";
      const draw = () => host.innerHTML = "<select aria-label=Size>" +
        ["S", "M"].map((name) => "<option" + (name === size ? " selected>" : ">") + name).join("") + "</select>";
      host.onchange = (event) => { size = event.target.value; draw() }; draw()</script>`);
    expect(await stage.select("Size", "M")).toContain('"M"');
    expect(await stage.state("size")).toBe("M");
  });

  test("opens an ARIA combobox and scrolls to the option", async ({ stage }) => {
    await stage.show(combobox(Array.from({ length: 80 }, (_, at) => `Town ${at}`)));
    expect(await stage.select("City", "town 7")).toContain('"Town 7"');
    await stage.select("City", "Town 71");
    expect(await stage.state("hits")).toEqual(["Town 7", "Town 71"]);
  });

  test("leaves exactly the given options chosen in an ARIA listbox", async ({ stage }) => {
    const option = (name: string, on: boolean) =>
      `<li role=option aria-selected=${on} onclick="this.ariaSelected = this.ariaSelected !== 'true'">${name}`;
    await stage.show(`<ul role=listbox aria-label=Toppings aria-multiselectable=true>
      ${option("Ham", true)}${option("Egg", true)}${option("Kale", false)}</ul>`);
    await stage.select("Toppings", "Egg", "Kale");
    const chosen = `[...document.querySelectorAll("[aria-selected=true]")].map((li) => li.innerText)`;
    expect(await stage.state(chosen)).toEqual(["Egg", "Kale"]);
  });

  test("scrolls a list that draws only the options in view", async ({ stage }) => {
    await stage.show(`<div id=list role=listbox aria-label=Year style="height:200px;overflow:auto;position:relative"></div><script>
      const draw = () => { const first = Math.floor(list.scrollTop / 20);
        list.innerHTML = '<div style="height:1200px"></div>' + Array.from({ length: 10 }, (_, at) => first + at).map((row) =>
          '<div role=option aria-selected=' + (hits[0] === 1950 + row) + ' style="position:absolute;top:' + row * 20 + 'px">' + (1950 + row) + "</div>").join("") };
      list.onscroll = draw; list.onclick = (event) => { hits[0] = +event.target.textContent; draw() }; draw()</script>`);
    await stage.select("Year", "1994");
    expect(await stage.state("hits")).toEqual([1994]);
  });

  test.for([
    ["a missing option", combobox(["Oslo", "Rome"]), "Ro", /no option[^]*Oslo; Rome/],
    ["twins", combobox(["Paris", "Paris"]), "Paris", /several options/],
    ["a choice that the page ignores", combobox(["Oslo"], ""), "Oslo", /refused or undone/],
    [
      "an ignored choice that is part of the old one",
      combobox(["York"], "").replace("Choose", "New York"),
      "York",
      /refused or undone/,
    ],
    [
      "a disabled option",
      `<select aria-label=City onchange="hits.push(1)"><option>Oslo<option disabled>Rome</select>`,
      "Rome",
      /disabled/,
    ],
  ] as const)("is an error for %s", async ([, html, value, cause], { stage, isolated }) => {
    const tools = await isolated({ timeouts: { usable: 500 } });
    await tools.ok("navigate", { url: stage.serve(html, "page") });
    expect(await tools.error("select_option", { target: await tools.ref("City"), values: [value] })).toMatch(
      cause,
    );
    expect(await stage.state("hits", "page")).toEqual([]);
  });
});

describe("scroll", () => {
  const rows = (name: string) => Array.from({ length: 200 }, (_, at) => `<p>${name} ${at}</p>`).join("");
  const panes = `<body style="margin:0;height:100vh;display:flex;overflow:hidden">
    <nav id=side style="width:200px;overflow:auto"><a href="#">Inbox</a>${rows("Folder")}</nav>
    <main id=main style="flex:1;overflow:auto">${rows("Mail")}</main>`;
  const down = { direction: "down", amount: 700 } as const;

  test("moves the main pane of a page that does not scroll, and shows what came into view", async ({
    stage,
  }) => {
    await stage.show(panes);
    await stage.click("Inbox");
    expect(await stage.ok("scroll", down)).toContain("Mail 30");
    expect(await stage.state("[side.scrollTop, main.scrollTop]")).toEqual([0, 700]);
  });

  test("moves the pane under the mouse, and says when it is at its end", async ({ stage }) => {
    await stage.show(panes);
    await stage.ok("hover", { target: await stage.ref("Inbox") });
    await stage.ok("scroll", down);
    expect(await stage.state("[side.scrollTop, main.scrollTop]")).toEqual([700, 0]);
    expect(await stage.ok("scroll", { direction: "up", amount: 9000 })).toContain("to 0 of");
    expect(await stage.ok("scroll", { direction: "up", amount: 0 })).toContain(
      "Nothing here scrolls further up",
    );
  });

  test("moves a cross-site frame that fills the page", async ({ stage, server }) => {
    const frame = server.cross(stage.serve(rows("Line"), "frame"));
    await stage.show(
      `<iframe style="position:fixed;inset:0;width:100%;height:100%" src="${frame}"></iframe>`,
    );
    await stage.ok("wait_for", { text: "Line 3", timeout_ms: 10_000 });
    await stage.ok("scroll", down);
    expect(await stage.state("scrollY", "frame")).toBe(700);
  });
});
