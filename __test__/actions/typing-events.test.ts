// Typing gives a page the events that a person's typing or pasting would, and claims only what it has checked.
import { createComputerToolset } from "../../lib/index.js";
import { describe, expect, refIn, test } from "../support/stage.js";

const CODE = "def f(n):\n    if n:\n        return 1\n\nprint(f(2))";

/** A concealed textarea takes the keys. A typed line break keeps the indentation, and a pasted one does not. */
const codeEditor = (takesPaste = true) => `
  <div style="position:relative;height:200px;cursor:text;font:14px monospace" onmousedown="keys.focus(); return false">
    <textarea id=keys aria-label=Source aria-multiline=true style="position:absolute;width:1px;height:1px;padding:0;border:0"></textarea>
    <div id=view style="white-space:pre"></div></div>
  <script>let code = "";
    const draw = () => requestAnimationFrame(() => view.textContent = code);
    keys.onbeforeinput = (event) => { event.preventDefault();
      for (const typed of event.data ?? "\\n") code += typed + (typed === "\\n" ? /^ */.exec(code.split("\\n").pop())[0] : "");
      draw() };
    if (${takesPaste}) keys.onpaste = (event) => { event.preventDefault(); code += event.clipboardData.getData("text/plain"); draw() }</script>`;

describe("key events", () => {
  test.for([
    ["an input", "<input id=field aria-label=Query>", "Тве"],
    ["a textarea", "<textarea id=field aria-label=Query></textarea>", "one\ntwo\n"],
    ["an editable region", "<pre id=field contenteditable aria-label=Query>old</pre>", "select 1"],
    ["a date", "<input id=field type=date aria-label=Query>", "2031-02-03"],
  ] as const)(
    "a keyup listener on the window sees all of the text in %s",
    async ([, html, text], { stage }) => {
      await stage.show(
        `${html}<script>onkeyup = () => window.seen = field.value ?? field.innerText</script>`,
      );
      expect(await stage.type("Query", text)).toContain("holds exactly that");
      expect(await stage.state("window.seen")).toBe(text);
    },
  );

  test("letters of any script are keys", async ({ stage }) => {
    await stage.show(`<input aria-label=City onkeydown="hits.push(event.key)">`);
    await stage.click("City");
    await stage.ok("type", { text: "Тве" });
    expect(await stage.state("hits")).toEqual(["Т", "в", "е"]);
  });

  test.for([
    ["min=0 max=100", ["65", "0", "100"]],
    ["min=0 max=1 step=0.1 dir=rtl", ["0.3", "0.4"]],
    ["min=0 max=1 step=any", ["0.123", "1"]],
  ] as const)("a slider with %s commits on keyup", async ([attributes, values], { stage }) => {
    await stage.show(`<input type=range aria-label=Level ${attributes} onkeyup="window.level = value">`);
    for (const value of values) {
      await stage.type("Level", value);
      expect(await stage.state("window.level")).toBe(value);
    }
    await expect(stage.type("Level", "250")).rejects.toThrow("within its range");
  });
});

describe("the boxes of a code", () => {
  const boxes = (box: string) => `<form>${`<input aria-label=Digit ${box}>`.repeat(6)}</form>`;
  const DIGITS = "[...document.forms[0]].map((box) => box.value).join()";
  const next = "() => this.nextElementSibling?.focus()";

  test.for([
    ["on the next frame", `maxlength=1 oninput="requestAnimationFrame(${next})"`],
    ["from a timer", `maxlength=1 value=0 oninput="setTimeout(${next}, 40)"`],
    ["with no maxlength", `style="width:30px;height:30px" oninput="requestAnimationFrame(${next})"`],
  ] as const)("get a digit each when the focus moves %s", async ([, box], { stage }) => {
    await stage.show(boxes(box));
    expect(await stage.type("Digit", "482913")).toContain("6 boxes");
    expect(await stage.state(DIGITS)).toBe("4,8,2,9,1,3");
  });

  test("are an error when the focus stays", async ({ stage }) => {
    await stage.show(`${boxes(`maxlength=1 oninput="note.textContent = 'Go on'"`)}<p id=note>`);
    await expect(stage.type("Digit", "482913")).rejects.toThrow("did not take");
    expect(await stage.state(DIGITS)).toBe("4,,,,,");
  });
});

describe("an editor that draws its own text", () => {
  test("is one textbox, and takes code as a paste", async ({ stage }) => {
    const page = await stage.show(codeEditor());
    expect(page.match(/textbox/g)).toHaveLength(1);
    expect(await stage.ok("type", { target: refIn(page, "Source"), text: CODE })).toContain("shows that");
    expect(await stage.state("code")).toBe(CODE);
  });

  test("keeps the indentation of the computer toolset's text", async ({ stage, driver }) => {
    await stage.show(codeEditor());
    await stage.click("Source");
    const actions = [{ type: "type", text: CODE }];
    await createComputerToolset(driver).execute({
      type: "computer_call",
      id: "c",
      call_id: "c",
      status: "completed",
      actions,
    } as never);
    expect(await stage.state("code")).toBe(CODE);
  });

  test("gets a secret, unless another frame has taken the focus", async ({ stage, server, isolated }) => {
    const tools = await isolated({ secrets: { key: { value: "swordfish-77", domains: ["127.0.0.1"] } } });
    const frame = server.cross(stage.serve("<input id=other autofocus>", "frame"));
    await tools.ok("navigate", {
      url: stage.serve(`${codeEditor()}<iframe src="${frame}"></iframe>`, "page"),
    });
    const target = await tools.ref("Source");
    expect(await tools.ok("type", { target, text: "{{key}}" })).not.toContain("swordfish");
    await stage.state("void (keys.onkeyup = () => frames[0].focus())", "page");
    expect(await tools.error("type", { target, text: "{{key}}" })).toContain("would not keep the focus");
    expect(await stage.state("code", "page")).toBe("swordfish-77");
    expect(await stage.state("other.value", "frame")).toBe("");
  });

  test("is an error when it changes the indentation", async ({ stage }) => {
    await stage.show(codeEditor(false));
    await stage.click("Source");
    expect(await stage.error("type", { text: CODE })).toContain("changed its indentation");
    expect(await stage.state("code")).not.toBe(CODE);
  });

  test("on a canvas is not said to have lost the text, or to hold it", async ({ stage }) => {
    await stage.show(`<canvas></canvas><textarea id=keys style="opacity:0;position:absolute;left:-9999em"
      onbeforeinput="hits.push(event.data); return false"></textarea><script>keys.focus()</script>`);
    expect(await stage.ok("type", { text: "ls" })).toContain("could not be read back");
    expect(await stage.state("hits")).toEqual(["l", "s"]);
  });

  test("is not mistaken for a form with a concealed field", async ({ stage }) => {
    const page = await stage.show(`<div style="position:relative">Contact us <input aria-label=Name>
      <textarea aria-label=Trap style="position:absolute;opacity:0"></textarea></div>`);
    expect(page).not.toContain("Trap");
  });
});

test("a tag input that consumes the text has taken it, and one that drops it has not", async ({ stage }) => {
  await stage.show(`<p id=tags></p>
    <input aria-label=Tags oninput="if (value.endsWith(',')) { tags.append(value.replace(',', ' ')); value = '' }">
    <input aria-label=Count oninput="value = ''; tags.append('Digits only')">`);
  expect(await stage.type("Tags", "urgent,")).toContain("outside the field");
  expect(await stage.state("tags.textContent")).toBe("urgent ");
  await expect(stage.type("Count", "seven")).rejects.toThrow("it is empty");
});

test("a field that hands its text and the focus to another has not lost it", async ({ stage }) => {
  await stage.show(`<input id=full aria-label=Query hidden><input aria-label=Search
    oninput="full.hidden = false; full.focus(); full.value = value; value = ''">`);
  expect(await stage.type("Search", "maps")).toContain("outside the field");
  expect(await stage.state("full.value")).toBe("maps");
});

test("an editor that refuses a paste gets the text all the same", async ({ stage }) => {
  await stage.show(`<div id=post contenteditable aria-label=Post onpaste="return false">old</div>`);
  expect(await stage.type("Post", "one\ntwo")).toContain("holds exactly that");
  expect(await stage.state("post.innerText")).toBe("one\ntwo");
});

test("fields that were moved into a frame are read and typed into", async ({ stage }) => {
  await stage.show(`<h1 id=heading contenteditable aria-label=Topic>Old</h1><input id=field aria-label=Author>
    <iframe srcdoc="<!doctype html>"></iframe>
    <button onclick="hits.push(heading, field); frames[0].document.body.append(...hits)">Move</button>`);
  await stage.click("Move");
  await stage.type("Topic", "News");
  await stage.type("Author", "Ada");
  expect(await stage.state("[hits[0].textContent, hits[1].value]")).toEqual(["News", "Ada"]);
});

test("a long text is checked whole, and a field's own limit is named", async ({ stage }) => {
  await stage.show(`<textarea id=essay aria-label=Essay></textarea><input aria-label=Title maxlength=14>`);
  expect(await stage.type("Essay", "word ".repeat(30_000))).toContain("holds exactly that");
  expect(await stage.state("essay.value.length")).toBe(150_000);
  await expect(stage.type("Title", "something else again")).rejects.toThrow(
    /holds "something else"[^]*maximum length is 14/,
  );
});
