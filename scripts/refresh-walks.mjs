// Rewrites the stored walks that crates/page's tests read, from the HTML beside them.
// Usage: node scripts/refresh-walks.mjs <path to Chromium>
//
// Each <template> is one page. Its data-before script runs first. With a data-action script, the
// viewport is walked before and after that; otherwise the whole page is walked once.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { pageScriptModule } from "./lib/page-script.mjs";
import { fail, root } from "./lib/shell.mjs";

const folder = join(root, "crates", "page", "tests", "pages");
const executablePath = process.argv[2] ?? fail("Give the path to Chromium.");
const { main: script } = await import(`data:text/javascript,${encodeURIComponent(await pageScriptModule())}`);
const browser = await chromium.launch({ executablePath });

/**
 * The walks of one page, each as the JSON that the page script sends.
 * @param {{ html: string, before?: string, action?: string }} template
 * @param {boolean} unrendered
 */
async function walksOf({ html, before = "", action }, unrendered) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  const body = `<!doctype html><meta charset="utf-8"><title>Shop</title><body>${html}`;
  await page.route("**", (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto("https://shop.example/");
  await page.evaluate(`${script};${before}`);
  // The driver finds listeners through CDP.
  await page.evaluate(
    `document.querySelectorAll("[onclick]").forEach((at) => followspot.registerNodes(["listener"], at))`,
  );
  const options = {
    extent: { kind: action ? "viewport" : "whole" },
    include: [],
    frames: [],
    masks: [],
    textIds: true,
    unrendered,
  };
  const walk = () => page.evaluate(`followspot.call("walk", ${JSON.stringify(JSON.stringify([options]))})`);
  const walks = [await walk()];
  if (action) walks.push(await page.evaluate(action).then(walk));
  await page.close();
  return walks;
}

const parser = await browser.newPage();
for (const name of readdirSync(folder).filter((file) => file.endsWith(".html"))) {
  await parser.setContent(readFileSync(join(folder, name), "utf8"));
  /** @type {{ id: string, html: string }[]} */
  const templates = await parser.evaluate(
    `[...document.querySelectorAll("template")].map((at) => ({ id: at.id, html: at.innerHTML, ...at.dataset }))`,
  );
  let lines = "";
  for (const template of templates) {
    lines += `["${template.id}",[${await walksOf(template, name === "visibility.html")}]]\n`;
  }
  writeFileSync(join(folder, name.replace(".html", ".jsonl")), lines);
}
await browser.close();
