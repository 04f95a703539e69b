// Drags, the points that `find` gives, and scroll amounts, judged by what the page saw.
import { createBrowserToolset } from "../../lib/index.js";
import { offering } from "../support/grants.js";
import { type Tools, toolsOf } from "../support/index.js";
import { expect, test as staged } from "../support/stage.js";

const test = staged.extend<{ mouse: Tools }>({
  mouse: ({ driver }, use) => use(toolsOf(createBrowserToolset(driver, offering("click_at", "drag_path")))),
});
const button = (name: string, style = "") =>
  `<button style="${style}" onclick="hits.push('${name}')">${name}</button>`;

function pointIn(text: string) {
  const [, x, y] = /\((\d+), (\d+)\)/.exec(text) ?? [];
  return x ? { x: Number(x), y: Number(y) } : undefined;
}

test("a drag crosses all that lies between its points, and names its ends", async ({ stage, mouse }) => {
  const days = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];
  await stage.show(`<body style="margin:0;display:flex;user-select:none"
    onmousemove="event.buttons && hits.push(event.target.textContent)">
    ${days.map((day) => `<div style="width:50px;height:50px">${day}</div>`).join("")}`);
  const path = [
    { x: 10, y: 25 },
    { x: 275, y: 25 },
  ];
  expect(await mouse.ok("drag_path", { path, keys: [] })).toMatch(/\(10, 25\).*"Mon".*\(275, 25\).*"Sat"/);
  expect(await stage.state("[...new Set(hits)]")).toEqual(days);
});

test("a drag names what is on top, in a frame too", async ({ stage, mouse, server }) => {
  const frame = server.cross(stage.serve(button("Framed", "position:fixed;inset:0;width:80px"), "frame"));
  await stage.show(`${button("Beneath")}<div style="position:fixed;inset:0;width:200px;height:99px">Sheet</div>
    <iframe style="position:fixed;left:300px;top:200px" src="${frame}"></iframe>`);
  const path = [{ x: 20, y: 20 }, pointIn(await mouse.ok("find", { query: "Framed" }))!];
  expect(await mouse.ok("drag_path", { path, keys: [] })).toMatch(/^Dragged.*"Sheet".*button "Framed"/);
});

test("find gives a point only where a click reaches the match", async ({ stage, mouse, server }) => {
  const frame = server.cross(stage.serve(`<p style="height:60px"></p>${button("Framed")}`, "frame"));
  await stage.show(`${button("Plain")}<p onclick="hits.push('Words')">Words</p>
    <iframe style="margin:90px;padding:30px;scale:0.7;rotate:20deg" src="${frame}"></iframe>
    ${button("Covered", "position:fixed;right:0;top:0")}
    <div style="position:fixed;right:0;top:0;width:200px;height:200px"></div>
    <div style="height:3000px"></div>${button("Distant")}`);
  for (const query of ["Plain", "Words", "Framed"]) {
    const point = pointIn(await mouse.ok("find", { query }));
    expect(point, query).toBeDefined();
    await mouse.ok("click_at", { ...point, button: "left", click_count: 1, keys: [] });
  }
  expect([await stage.state("hits"), await stage.state("hits", "frame")]).toEqual([
    ["Plain", "Words"],
    ["Framed"],
  ]);
  for (const query of ["Covered", "Distant"])
    expect(await mouse.ok("find", { query })).toContain("(off screen or covered)");
  expect(await stage.state("scrollY")).toBe(0);
  expect(pointIn(await stage.ok("find", { query: "Plain" }))).toBeUndefined();
});

test("a scroll of a few pixels says what its unit is", async ({ stage }) => {
  await stage.show(`<div style="height:3000px">Tall</div>`);
  expect(await stage.ok("scroll", { direction: "down", amount: 3 })).toContain("amount is in pixels");
  expect(await stage.state("scrollY")).toBe(3);
  expect(await stage.ok("scroll", { direction: "down", amount: 300 })).not.toContain("amount");
});
