// An action answers with what it changed.
import { createBrowserToolset } from "../../lib/index.js";
import { toolsOf } from "../support/index.js";
import { describe, expect, refIn, test } from "../support/stage.js";

const item = `<button onclick="hits.push('Rename')">Rename</button>`;

describe("what opens comes with refs that work", () => {
  test.for([
    ["a menu", `<button onclick="menu.hidden = false">More</button><div id=menu hidden>${item}</div>`],
    ["a dialog", `<button onclick="box.showModal()">More</button><dialog id=box>${item}</dialog>`],
    ["a popover", `<button popovertarget=box>More</button><div popover id=box>${item}</div>`],
    ["a disclosure", `<details><summary>More</summary>${item}</details>`],
    [
      "a panel that fades in",
      `<button onclick="box.style.opacity = 1">More</button><div id=box style="opacity:0;transition:.3s">${item}</div>`,
    ],
    [
      "a panel that a script slides open",
      `<button onclick="this.ariaExpanded = true; slide(0)">More</button><div id=box style="height:0;overflow:hidden"><div style="height:90px"></div>${item}</div>
       <script>const slide = (y) => { box.style.height = y + "px"; if (y < 130) setTimeout(slide, 13, y + 10) }</script>`,
    ],
    [
      "a menu that runs past the edge of its pane",
      `<style>.shut{display:none}</style><div style="height:60px;overflow:auto"><button onclick="menu.className = ''">More</button>
       <div id=menu class=shut><p>Open<p>Copy<p>Move<p>${item}</div></div>`,
    ],
    [
      "what the server sends",
      `<button onclick="this.textContent = 'Loading'; fetch('/slow').then((r) => r.text()).then((html) => out.innerHTML = html)">More</button><div id=out></div>`,
    ],
    [
      "what follows a busy sign",
      `<button onclick="out.ariaBusy = true; out.textContent = 'Loading…'; setTimeout(done, 300)">More</button><div id=out></div>
       <script>const done = () => { out.ariaBusy = false; out.innerHTML = \`${item}\` }</script>`,
    ],
  ])("%s", async ([, html], { stage, server }) => {
    server.route("/slow", (_, response) => setTimeout(() => response.end(item), 200));
    await stage.show(html!);
    await stage.ok("click", { target: refIn(await stage.click("More"), "Rename") });
    expect(await stage.state("hits")).toEqual(["Rename"]);
  });

  test("a submenu that waits for the mouse to rest", async ({ stage }) => {
    const page =
      await stage.show(`<div role=menuitem aria-haspopup=true onmouseenter="setTimeout(() => sub.hidden = false, 250)">More</div>
      <div id=sub hidden>${item}</div>`);
    expect(page).toContain("opens a menu");
    expect(await stage.ok("hover", { target: refIn(page, "More") })).toContain('button "Rename"');
  });

  test("suggestions that wait for a pause in typing, with no ARIA to say so", async ({ stage }) => {
    await stage.show(`<input aria-label=Command class="autocomplete-input" autocomplete=off oninput="setTimeout(() => sub.hidden = false, 250)">
      <div id=sub hidden>${item}</div>`);
    expect(await stage.type("Command", "Ren")).toContain('button "Rename"');
  });
});

test("a validation message is in the answer, the browser's or the page's", async ({ stage }) => {
  await stage.show(`<form><input aria-label=Email required><div style="height:2000px"></div><button>Send</button></form>
    <button onclick="problem.textContent = 'Pick a plan first'">Upgrade</button><div style="height:2000px"></div><p id=problem></p>`);
  expect(await stage.click("Send")).toMatch(/"Email".*invalid: Please fill/);
  expect(await stage.click("Upgrade")).toContain("Pick a plan first");
});

test("a link answers with the start of the new page and its status", async ({ stage, server }) => {
  server.route("/broken", {
    status: 503,
    body: `<title>Down</title><h1>Back soon</h1>${"<p>Filler</p>".repeat(2000)}`,
  });
  await stage.show(`<a href="/broken">Reports</a>`);
  const answer = await stage.click("Reports");
  expect(answer).toMatch(/"Down".*HTTP 503[^]*# Back soon/);
  expect(answer.length).toBeLessThan(2500);
});

test("a click that changes nothing says so, and one that changes little says little", async ({ stage }) => {
  const boxes = Array.from({ length: 30 }, (_, at) => `<label><input type=checkbox>Seat ${at}</label>`).join(
    "",
  );
  await stage.show(`<button>Idle</button><p>${boxes}`);
  expect(await stage.click("Idle")).toContain("Nothing changed in the text, controls or layout");
  const answer = await stage.click("Seat 12");
  expect(answer).toContain('"Seat 12" (checked)');
  expect(answer).not.toContain("Seat 13");
});

test("a sort answers with the new order", async ({ stage }) => {
  await stage.show(
    `<button onclick="rows.append(rows.firstChild)">Sort</button><table><tbody id=rows><tr><td>Pears<tr><td>Apples<tr><td>Figs</table>`,
  );
  expect(await stage.click("Sort")).toContain("In a new order:\n| Apples |\n| Figs |\n| Pears |");
});

test("a tab that wraps a link is one control, named by it", async ({ stage }) => {
  const tab = (name: string) =>
    `<li role=tab aria-selected=false onclick="this.ariaSelected = true"><a href="#" tabindex=-1>${name}</a>`;
  await stage.show(`<ul>${tab("Billing")}${tab("Team")}</ul>`);
  expect(await stage.click("Team tab")).toMatch(/Now showing:\n.*tab "Team" \(selected\)/);
});

test.for([
  ["reads are gated", { confirmReads: ["read_page"], confirm: () => true }],
  ["no member reads", { members: ["click", "type", "select_option", "key", "scroll"] }],
] as const)("actions reveal nothing when %s", async ([, options], { stage, driver }) => {
  const page =
    await stage.show(`<button onclick="this.after('Zebra')">Zebra one</button><input aria-label="Zebra two" oninput="value = 'Zebra'">
    <select aria-label="Zebra three"><option>Zebra</select><a href="${stage.serve("<title>Zebra</title>Zebra", "next")}">Zebra four</a>`);
  const { call } = toolsOf(createBrowserToolset(driver, options as never));
  const answers = [
    await call("click", { target: refIn(page, 'button "Zebra one"') }),
    await call("key", { keys: ["Tab"] }),
    await call("type", { target: refIn(page, 'textbox "Zebra two"'), text: "x" }),
    await call("key", { keys: ["Control+a"] }),
    await call("select_option", { target: refIn(page, 'select "Zebra three"'), values: ["x"] }),
    await call("click", { target: refIn(page, "Zebra four") }),
  ];
  expect(answers.map(({ ok }) => ok)).toEqual([true, true, false, true, false, true]);
  expect(answers.map(({ text }) => text).join()).not.toContain("Zebra");
});
