// An action answers with what it moved, resized, selected or drew.
import { createBrowserToolset } from "../../lib/index.js";
import { offering } from "../support/grants.js";
import { type Tools, toolsOf } from "../support/index.js";
import { describe, expect, refIn, type Stage, test as staged } from "../support/stage.js";

const test = staged.extend<{ tools: Tools }>({
  tools: ({ driver }, use) => use(toolsOf(createBrowserToolset(driver, offering("drag_path", "click_at")))),
});

const drag = (stage: Stage, ...points: [number, number][]) =>
  stage.ok("drag_path", { path: points.map(([x, y]) => ({ x, y })), keys: [] });

const at = (x: number, y: number, width: number, height: number) =>
  `position:absolute;left:${x}px;top:${y}px;width:${width}px;height:${height}px;margin:0;box-sizing:border-box`;

describe("positions and sizes", () => {
  const board = (
    onDrop = "",
  ) => `<div id=card style="${at(20, 20, 80, 40)};cursor:grab;user-select:none">Invoice</div>
    <div style="margin-top:200px"><p id=out></p><p>Footer</p></div>
    <script>
      onmousemove = (e) => e.buttons && Object.assign(card.style, { left: e.x - 40 + "px", top: e.y - 20 + "px" });
      onmouseup = () => { ${onDrop} };
    </script>`;

  test("a dragged card is named, with how far it went", async ({ stage }) => {
    await stage.show(board());
    const answer = await drag(stage, [60, 40], [260, 30]);
    expect(await stage.state("[card.offsetLeft, card.offsetTop]")).toEqual([220, 10]);
    expect(answer).toMatch(/Moved 200 px right and 10 px up: \[e\d+\] clickable "Invoice"$/);
  });

  test("what only makes room for new content has not moved", async ({ stage }) => {
    await stage.show(board(`out.textContent = "Unsaved"`));
    const answer = await drag(stage, [60, 40], [260, 40]);
    expect(answer).toMatch(/Unsaved\nMoved 200 px right: .*"Invoice"$/);
  });

  test("a shape that moves in an SVG image is named beside new content", async ({ stage }) => {
    await stage.show(`<button onclick="node.setAttribute('transform', 'translate(40 0)'); this.after('Unsaved')">Nudge</button>
      <svg style="display:block"><g id=node><rect width=90 height=30 fill=gold /><text y=20>Start</text></g></svg>`);
    expect(await stage.click("Nudge")).toMatch(/Moved 40 px right: text "Start"/);
  });

  test("a resized field is named, with both sizes", async ({ stage }) => {
    await stage.show(`<textarea id=notes aria-label=Notes style="${at(0, 0, 200, 100)}"></textarea>`);
    const answer = await drag(stage, [195, 95], [245, 125]);
    expect(await stage.state("[notes.offsetWidth, notes.offsetHeight]")).toEqual([250, 130]);
    expect(answer).toMatch(/Resized from 200×100 to 250×130 px: \[e\d+\] textbox "Notes"/);
  });

  test("rows that a sort moves by transform are listed from top to bottom", async ({ stage }) => {
    const row = (name: string, index: number) =>
      `<div role=row style="${at(0, 0, 200, 30)};transform:translateY(${index * 30}px)"><span role=cell>${name}</span></div>`;
    await stage.show(`<button onclick="[2, 0, 1].forEach((to, i) => rows.children[i].style.transform = 'translateY(' + to * 30 + 'px)')">Sort</button>
      <div id=rows style="position:relative;height:90px">${["Pears", "Apples", "Figs"].map(row).join("")}</div>`);
    expect(await stage.click("Sort")).toMatch(/In a new order:\n\| Apples \|\n\| Figs \|\n\| Pears \|$/);
  });

  test.for([
    ["the page", ""],
    ["a pane", "height:300px;overflow:auto"],
  ])("scrolling %s moves nothing", async ([, style], { stage }) => {
    const lines = Array.from(
      { length: 80 },
      (_, index) => `<p style="${at(0, index * 40, 200, 20)}">Line ${index}`,
    );
    await stage.show(`<body onscroll="this.document.body.className = 'scrolled'">
      <div style="position:relative;${style}" onscroll="className = 'scrolled'">${lines.join("")}</div>`);
    for (const amount of [5, 200]) {
      expect(await stage.ok("scroll", { direction: "down", amount })).toMatch(/^Scrolled(?![^]*Moved)/);
    }
  });

  test("many things that move together take one line", async ({ stage }) => {
    const lines = Array.from({ length: 12 }, (_, index) => `<p>Line ${index}`).join("");
    await stage.show(
      `<button onclick="list.style.marginLeft = '50px'">Indent</button><div id=list>${lines}</div>`,
    );
    expect(await stage.click("Indent")).toMatch(/\. Moved 50 px right: text "Line 0";.*; and 9 more$/);
  });
});

describe("the selection", () => {
  const PAGE = `<body style="margin:0;font:16px/30px monospace">Alpha beta<span style="opacity:0"> unseen</span><br>`;

  test("selected text is quoted, and so is its end", async ({ stage }) => {
    await stage.show(PAGE);
    const answer = await drag(stage, [1, 15], [48, 15]);
    expect(await stage.state("String(getSelection())")).toBe("Alpha");
    expect(answer).toContain('"Alpha" is selected.');
    expect(
      await stage.ok("click_at", { x: 600, y: 400, button: "left", click_count: 1, keys: [] }),
    ).toContain("no longer selected");
  });

  test("text that a person cannot see is not quoted", async ({ stage }) => {
    await stage.show(PAGE);
    const answer = await stage.ok("key", { keys: ["Control+a"] });
    expect(await stage.state("String(getSelection())")).toContain("unseen");
    expect(answer).toBe("Pressed. Some text is selected.");
  });

  test("a part of a private value is not quoted, though the page shows the same digit", async ({ stage }) => {
    await stage.show(
      `<p>Step 4</p><input type=number aria-label=Code autocomplete=one-time-code value=1234>`,
    );
    await stage.click("Code");
    expect(await stage.ok("key", { keys: ["End", "Shift+ArrowLeft"] })).toMatch(
      /keys\. Some text is selected\.$/,
    );
  });

  test("a key that only moves the caret says so", async ({ stage }) => {
    await stage.show(`<input aria-label=Name value=Ada>`);
    await stage.click("Name");
    expect(await stage.ok("key", { keys: ["Home"] })).toContain("The caret moved");
  });
});

describe("drawings", () => {
  const CANVAS = `<button onclick="draw()">Draw</button><button>Idle</button><canvas id=pad width=1200 height=600></canvas>`;

  test("a few pixels of a canvas are a change, and an untouched canvas is none", async ({ stage }) => {
    await stage.show(`${CANVAS}<script>
      const pen = pad.getContext("2d");
      pen.fillRect(0, 0, 9, 9);
      const draw = () => pen.fillRect(701, 303, 2, 2);
    </script>`);
    expect(await stage.click("Idle")).toContain("Nothing changed");
    expect(await stage.click("Draw")).toMatch(/Redrawn.*\[e\d+\] canvas/);
  });

  test("a canvas that is drawn in the frame after a key is a change", async ({ stage }) => {
    await stage.show(`${CANVAS}<script>
      onkeydown = () => requestAnimationFrame(() => pad.getContext("2d").fillRect(0, 0, 9, 9));
    </script>`);
    expect(await stage.ok("key", { keys: ["ArrowDown"] })).toContain("Redrawn");
  });

  test("a canvas that cannot be read is never said to be unchanged", async ({ stage, server }) => {
    server.route("/dot.svg", (_, response) => {
      response.setHeader("content-type", "image/svg+xml");
      response.end(`<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/></svg>`);
    });
    await stage.show(`${CANVAS}<script>
      const pen = pad.getContext("2d");
      const image = Object.assign(new Image(), { src: "//localhost:" + location.port + "/dot.svg" });
      window.ready = image.decode().then(() => pen.drawImage(image, 0, 0));
      const draw = () => pen.fillRect(50, 50, 90, 90);
    </script>`);
    await stage.state("ready");
    expect(await stage.click("Draw")).toContain("a screenshot would show any other change");
  });

  test("a line that is added to an SVG image is a change", async ({ stage }) => {
    await stage.show(`<button onclick="plot.innerHTML += '<line x2=90 y2=70 stroke=red />'">Draw</button>
      <svg id=plot style="${at(10, 50, 300, 200)}"></svg>`);
    expect(await stage.click("Draw")).toMatch(/Redrawn.*the 300×200 px drawing at \(10, 50\)/);
  });

  test("what changes colour is named", async ({ stage }) => {
    const page = await stage.show(
      `<p style="cursor:pointer" onclick="style.background = 'gold'">Seat 4<p>Seat 5`,
    );
    const answer = await stage.ok("click", { target: refIn(page, "Seat 4") });
    expect(answer).toMatch(/Changed colour: \[e\d+\] clickable "Seat 4"$/);
  });

  test("a style that is not compared is never said to be unchanged", async ({ stage }) => {
    await stage.show(
      `<button onclick="note.style.textDecoration = 'underline'">Mark</button><p id=note>Note`,
    );
    expect(await stage.click("Mark")).toContain("a screenshot would show any other change");
  });

  test("a colour that changes at once does not hide what a timer shows", async ({ stage }) => {
    await stage.show(
      `<button onclick="style.color = 'red'; setTimeout(() => this.after('Saved'), 60)">Save</button>`,
    );
    expect(await stage.click("Save")).toContain("Saved");
  });
});
