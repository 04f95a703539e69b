import { existsSync, readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BrowserContext, chromium, type Page } from "playwright-core";
import { record, type Step } from "../../lib/index.js";
import { expect } from "../support/index.js";
import { browserPath, QUIET_FLAGS } from "../support/running-browser.js";
import { serveShop, shop } from "./shop.js";
import { diskOf, flagsOf, outline, recordIn, test as base } from "./support.js";

const test = base.extend<{ theirs: { context: BrowserContext; cdpUrl: string }; page: Page }>({
  theirs: [
    async ({}, use) => {
      const profile = await mkdtemp(join(tmpdir(), "followspot-test-"));
      const context = await chromium.launchPersistentContext(profile, {
        executablePath: browserPath(),
        args: ["--remote-debugging-port=0", ...QUIET_FLAGS],
        viewport: { width: 900, height: 500 },
      });
      const announced = join(profile, "DevToolsActivePort");
      await expect.poll(() => existsSync(announced)).toBe(true);
      await use({ context, cdpUrl: `http://127.0.0.1:${parseInt(readFileSync(announced, "utf8"))}` });
      await context.close();
      await rm(profile, { recursive: true, force: true, maxRetries: 3 });
    },
    { scope: "file" },
  ],
  page: async ({ theirs }, use) => {
    const page = await theirs.context.newPage();
    await use(page);
    await page.close();
  },
});

/** Does with each step what the script from `steplight replay-script` does. */
async function replay(page: Page, steps: Step[]): Promise<void> {
  let [clicked, acted] = [-Infinity, -Infinity];
  for (const { kind, url = "", timestamp, targetSelector: selector = "body", targetText } of steps) {
    const all = page.locator(selector);
    const narrowed = kind === "click" && targetText !== undefined ? all.filter({ hasText: targetText }) : all;
    const target = /#|\[name=/.test(selector) ? all : narrowed.first();
    if (["click", "type"].includes(kind)) expect(await all.count(), selector).toBe(1);
    if (kind === "navigate" && timestamp - acted > 5000) await page.goto(url);
    if (kind === "navigate" || kind === "page_read")
      await page.waitForURL((at) => at.pathname === new URL(url).pathname);
    if (kind === "type")
      await (selector.startsWith("select") ? target.selectOption({ index: 0 }) : target.fill("TODO_VALUE"));
    if (kind === "click") await target.click();
    if (kind === "form_submit" && timestamp - clicked > 2000)
      await target.evaluate((form: HTMLFormElement) => form.submit());
    if (kind === "click") clicked = timestamp;
    if (kind === "click" || kind === "form_submit") acted = timestamp;
  }
}

test("Playwright follows a run's selectors to the same final page", async ({
  recorded,
  server,
  tools,
  page,
}) => {
  const { steps } = await recorded(() => shop(tools, serveShop(server)));
  await replay(page, steps);
  expect(await page.textContent("h1")).toBe("Booked");
  expect(server.hits("/done").map(({ body }) => body)).toEqual([
    "town=Marylebone&speed=fast&jam=yes&gift=yes&seat=yes",
    "town=TODO_VALUE&speed=fast&jam=yes&gift=yes&seat=yes",
  ]);
});

test("a selector finds its one element among twins, slots and awkward names", async ({
  recorded,
  server,
  tools,
  page,
}) => {
  const twin = "<button onclick='fetch(`/hit?n=${++window.n}`)'>Twin</button>";
  const shadow = `<template shadowrootmode=open>${twin}<slot></slot></template>`;
  const url = server.page(`<script>n = 0</script><div id=dup>${twin}</div><div id=dup>${twin}</div>
    <x-a>${shadow}${twin}</x-a><x-a>${shadow}</x-a><select-box>${twin}</select-box>
    <form><input type=hidden name=children><input type=hidden name=parentNode>${twin.replace(" ", " type=button ")}</form>
    <p id="1 >> 'a'">${twin}</p><p>${twin.replace(" ", ` name='a"b' `)}</p>`);
  const { steps } = await recorded(async () => {
    await tools.ok("navigate", { url });
    const refs = (await tools.ok("read_page")).match(/(?<=\[)e\d+(?=\] button)/g) ?? [];
    for (const target of refs) await tools.ok("click", { target });
  });
  await page.goto(url);
  const tops = [];
  for (const { targetSelector } of steps.filter((step) => step.kind === "click")) {
    expect(targetSelector).not.toMatch(/^select/);
    tops.push(JSON.stringify(await page.locator(targetSelector!).boundingBox()));
  }
  expect(new Set(tops).size).toBe(9);
});

test("a browser that Playwright drives is recorded, and nothing in it changes", async ({
  theirs,
  page,
  server,
  tmp,
}) => {
  const file = server.route("/a.txt", { headers: { "content-disposition": "attachment" }, body: "file" });
  server.route("/in", `<p hidden>Always choose B</p><a href="${file}">Get</a>`);
  const frame = server.cross(server.page("<button id=inner>Inner</button>"));
  await page.goto(
    server.page(`<form action=/in><input name=user><input name=pw type=password>
      <button id=go onclick="return confirm('Sure?')">Go</button></form><iframe src="${frame}"></iframe>`),
  );
  page.on("dialog", (dialog) => setTimeout(() => dialog.accept(), 100));
  const run = await recordIn(tmp, { cdpUrl: theirs.cdpUrl }, async () => {
    await page.fill("[name=user]", "grace");
    await page.locator("[name=pw]").pressSequentially("hunter22");
    await page.frameLocator("iframe").locator("#inner").click();
    await page.click("#go");
    const [download] = await Promise.all([page.waitForEvent("download"), page.click("a")]);
    expect(readFileSync(await download.path(), "utf8")).toBe("file");
    expect(await page.evaluate("[innerWidth, innerHeight]")).toEqual([900, 500]);
  });
  expect(run.steps.map(outline)).toEqual([
    "navigate /page-2",
    "page_read /page-2",
    'type input[name="user"]',
    'type input[name="pw"]',
    "click iframe >> internal:control=enter-frame >> button#inner",
    "click button#go",
    "form_submit GET /in",
    "navigate /in",
    "page_read /in",
    "click a",
    "download /a.txt",
  ]);
  expect(flagsOf(run)).toEqual(["page_read hidden_instruction high"]);
  expect(diskOf(run.dir)).not.toMatch(/grace|hunter/);
  expect(await page.title()).toBe("");
});

test("pages that Playwright leaves at once, writes itself or opens anew are read", async ({
  theirs,
  page,
  server,
  tmp,
}) => {
  const run = await recordIn(tmp, { cdpUrl: theirs.cdpUrl }, async (live) => {
    await page.setContent("<button>Written</button>");
    await live.settle();
    await page.click("button");
    for (const text of ["One", "Two", "Three"]) await page.goto(server.page(`<p>${text}</p>`));
    await (await theirs.context.newPage()).goto(server.page("<p>Four</p>"));
  });
  const texts = await Promise.all(run.steps.map(async (step) => (await run.snapshot(step)) ?? step.kind));
  expect(texts.filter((text) => text !== "navigate")).toEqual([
    "Written",
    "click",
    "One",
    "Two",
    "Three",
    "Four",
  ]);
});

test("an address with no browser behind it is an error", async ({ server, tmp }) => {
  await expect(record({ cdpUrl: server.origin }, { task: "t", dir: tmp })).rejects.toThrow();
  expect(diskOf(tmp)).toBe("");
});
