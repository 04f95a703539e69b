// An action does not report what it left as it was.
import { expect, test } from "../support/stage.js";

test.for([
  ["a class", "table.className = 'editing'"],
  ["a style", "table.style.outline = '1px solid'"],
])("rows that a pane clips are not new when %s changes around them", async ([, change], { stage }) => {
  const rows = Array.from({ length: 20 }, (_, at) => `<div>Row ${at}</div>`).join("");
  await stage.show(`<button onclick="${change}">Edit</button>
    <div id=table><div style="height:60px;overflow:auto">${rows}</div></div>`);
  expect(await stage.click("Edit")).not.toMatch(/Now showing|Row 1\d/);
});

test("a control that is replaced by its like comes with its new ref, and has not gone", async ({ stage }) => {
  await stage.show(`<button onclick="list.innerHTML = '<li><button>Gamma</button>'">Refresh</button>
    <ul id=list><li><button>Alpha</button><li><button>Gamma</button></ul>`);
  const answer = await stage.click("Refresh");
  expect(answer).toMatch(/Now showing:\n- \[e\d+\] button "Gamma"/);
  expect(answer).toMatch(/No longer showing: - button "Alpha"$/m);
});

test("the last item of a list that takes clicks has not gone", async ({ stage }) => {
  await stage.show(`<button onclick="to.prepend(from.firstElementChild)">Move</button>
    <ul id=from><li>Alpha<li>Gamma</ul><ul id=to><li>Beta<li>Delta</ul>
    <script>for (const list of [from, to]) list.addEventListener("pointerdown", () => {})</script>`);
  expect(await stage.click("Move")).not.toContain("No longer showing");
  expect(await stage.state("from.textContent")).toBe("Gamma");
});

test("an edited field that is listed again does not pass for empty", async ({ stage }) => {
  await stage.show(`<input aria-label=Price oninput="this.ariaLabel = 'New price'">`);
  expect(await stage.type("Price", "19.5")).toMatch(/The value of \[e\d+\] is left out/);
  expect(await stage.state("document.querySelector('input').value")).toBe("19.5");
});
