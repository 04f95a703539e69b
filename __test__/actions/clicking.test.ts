// A click reaches its element, or is refused with the cause.
import { describe, expect, refIn, test } from "../support/stage.js";

const button = (name: string, style = "") =>
  `<button style="${style}" onclick="hits.push('${name}')">${name}</button>`;
const spacer = `<div style="height:3000px"></div>`;

describe("a click lands", () => {
  test.for([
    ["below the fold", `${spacer}${button("Target")}`],
    [
      "on a page that scrolls smoothly",
      `<style>html{scroll-behavior:smooth}</style>${spacer}${button("Target")}`,
    ],
    [
      "on a link that wraps, whose box has other text in its middle",
      `<p style="width:30ch;font:16px/3 monospace">aaaaaaaaaaaaaaaaaaaaaaa <a href="#" onclick="hits.push('Target')">Target link</a> bbbbbbbbbbbbbbbbbbbbbbb</p>`,
    ],
    [
      "under a fixed header",
      `<header style="position:fixed;inset:0 0 auto;height:400px;background:#ddd" onclick="hits.push('header')"></header>
       ${spacer}${button("Target")}${spacer}<script>scrollTo(0, 2950)</script>`,
    ],
    [
      "far along a pane that scrolls sideways",
      `<div style="overflow:auto;width:300px"><div style="width:4000px;text-align:right">${button("Target")}</div></div>`,
    ],
    [
      "beside a control that sits in the middle of its card",
      `<div style="width:300px;display:grid;place-items:center;height:90px" onclick="event.target === this && hits.push('Target')">
       <span style="position:absolute;left:10px;top:10px;pointer-events:none">Target</span>${button("Delete")}</div>`,
    ],
    [
      "on what slides in",
      `<style>@keyframes in{from{translate:900px}}</style>${button("Target", "animation:in .5s")}`,
    ],
    [
      "on what a script is moving",
      `${button("Target", "position:absolute")}<script>let x = 0; (function step() {
         document.querySelector("button").style.left = (x += 30) + "px"; if (x < 900) requestAnimationFrame(step) })()</script>`,
    ],
    [
      "when hovering puts another control in its place",
      `<div onmouseover="other.hidden = false"><div id=other hidden>${button("Other", "width:200px")}</div>${button("Target")}</div>`,
    ],
    [
      "on an icon that shrinks between press and release",
      `<div style="height:40px"><span title=Target style="display:inline-block;width:30px;height:30px;background:red"
         onclick="hits.push('Target')"></span></div><script>const icon = document.querySelector("span");
       icon.addEventListener("mousedown", () => icon.animate({ width: [0, 0] }, 80), { once: true })</script>`,
    ],
  ])("%s", async ([, html], { stage }) => {
    await stage.show(html!);
    await stage.click("Target");
    expect(await stage.state("hits")).toEqual(["Target"]);
  });

  test.for(["scale(.5)", "rotate(160deg)", "perspective(500px) rotateY(35deg)"])(
    "in a cross-site frame under %s",
    async (transform, { stage, server }) => {
      const grid = Array.from({ length: 60 }, (_, at) => button(`b${at}`, "width:40px")).join("");
      await stage.show(`${spacer}<div style="transform:${transform};width:440px;margin:99px">
        <iframe width=400 style="border:9px solid;padding:7px" src="${server.cross(stage.serve(grid, "frame"))}"></iframe></div>`);
      await stage.state("0", "frame");
      await stage.ok("wait_for", { text: "b59", timeout_ms: 10_000 });
      await stage.click("b47");
      expect(await stage.state("hits", "frame")).toEqual(["b47"]);
    },
  );

  test("on an icon that has no width until its hover picture has loaded", async ({ stage, server }) => {
    const body = `<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><rect width="20" height="20"/></svg>`;
    server.fallback = { headers: { "content-type": "image/svg+xml" }, body };
    await stage.show(`<style>span{content:url(/plain.svg);height:14px} span:hover{content:url(/lit.svg)}</style>
      <div><span title=More onclick="hits.push(1)"></span> Post</div>`);
    await expect.poll(() => stage.state(`document.querySelector("span").offsetWidth`)).toBe(14);
    await stage.click("More");
    expect(await stage.state("hits")).toEqual([1]);
  });

  test("once a control has become usable", async ({ stage }) => {
    await stage.show(`<button disabled onclick="hits.push(1)">Save</button>`);
    const target = await stage.ref("Save");
    await stage.state(`void setTimeout(() => document.querySelector("button").disabled = false, 200)`);
    await stage.ok("click", { target });
    expect(await stage.state("hits")).toEqual([1]);
  });

  test("at a point of an unusual viewport", async ({ stage, isolated }) => {
    const tools = await isolated(
      { viewport: { width: 533, height: 911 } },
      { additionalMembers: ["click_at"] },
    );
    const cells = Array.from({ length: 100 }, (_, at) => `<i onclick="hits.push(${at})"></i>`).join("");
    const html = `<body style="margin:0;height:100vh;display:grid;grid-template-columns:repeat(10,1fr)">${cells}`;
    await tools.ok("navigate", { url: stage.serve(html, "grid") });
    await tools.ok("click_at", { x: 500, y: 800, button: "left", click_count: 1, keys: [] });
    expect(await stage.state("hits", "grid")).toEqual([89]);
  });
});

describe("a click is refused, with the cause", () => {
  test.for([
    [
      /covered by \[e\d+\] button "Delete"/,
      button("Delete", "position:absolute;inset:0;width:200px;height:60px"),
    ],
    [
      /covered by .*We use cookies/,
      `<div style="position:fixed;inset:0 0 auto;height:99px;background:#eee" onclick="hits.push('banner')">We use cookies</div>`,
    ],
    [/disabled/, `<script>change = () => save.disabled = true</script>`],
    [/disabled/, `<script>change = () => save.ariaDisabled = true</script>`],
    [/not visible/, `<script>change = () => save.hidden = true</script>`],
    [/stale/, `<script>change = () => save.remove()</script>`],
    [/has changed/, `<script>change = () => save.textContent = "Delete all"</script>`],
  ] as const)("%s", async ([cause, html], { stage, isolated }) => {
    const tools = await isolated({ timeouts: { usable: 50 } });
    const url = stage.serve(`<button id=save onclick="hits.push('Save')">Save</button>${html}`, "page");
    await tools.ok("navigate", { url });
    const target = await tools.ref("Save");
    await stage.state("window.change?.()", "page");
    expect(await tools.error("click", { target })).toMatch(cause);
    expect(await stage.state("hits", "page")).toEqual([]);
  });

  test("when the page covers the frame that holds it", async ({ stage, server }) => {
    await stage.show(`<iframe src="${server.cross(stage.serve(button("Pay"), "frame"))}"></iframe>
      <div style="position:absolute;top:0;width:400px;height:200px" onclick="hits.push('cover')">Offer</div>`);
    await stage.ok("wait_for", { text: "Pay", timeout_ms: 10_000 });
    await expect(stage.click("Pay")).rejects.toThrow(/covered by .*Offer/);
    expect([await stage.state("hits"), await stage.state("hits", "frame")]).toEqual([[], []]);
  });

  test("when a recycled row has come to mean another", async ({ stage }) => {
    const page = await stage.show(`<ul><li><span id=who>Ada</span> ${button("Delete")}</ul>`);
    await stage.state(`who.textContent = "Grace"`);
    expect(await stage.error("click", { target: refIn(page, "Delete") })).toContain("has changed");
    expect(await stage.state("hits")).toEqual([]);
  });

  test("but not for a blinking caret", async ({ stage }) => {
    const page = await stage.show(`<button onclick="hits.push(1)">Skip <b id=tick>█</b></button>`);
    await stage.state(`tick.textContent = ""`);
    await stage.ok("click", { target: refIn(page, "Skip") });
    expect(await stage.state("hits")).toEqual([1]);
  });
});

test("set_checked clicks only when needed, and notices a refusal", async ({ stage, isolated }) => {
  const tools = await isolated({}, { additionalMembers: ["set_checked"] });
  const html = `<label><input type=checkbox id=news style="display:none" onclick="hits.push(1)">News, see <a href="/terms">the long terms of it</a></label>
    <label><input type=checkbox onclick="return false">Locked</label>
    <div role=switch aria-checked=false id=dark onclick="setTimeout(() => this.ariaChecked = true, 30)">Dark</div>`;
  await tools.ok("navigate", { url: stage.serve(html, "page") });
  const check = async (query: string) =>
    tools.ok("set_checked", { target: await tools.ref(query), checked: true });
  expect(await check("News checkbox")).toContain("now checked");
  expect(await check("News checkbox")).toContain("already checked");
  await check("Dark");
  await expect(check("Locked")).rejects.toThrow("still unchecked");
  expect(await stage.state("[news.checked, dark.ariaChecked, hits]", "page")).toEqual([true, "true", [1]]);
});
