// Imports one library in a new Node, launches a browser and loads a page; with `read`, also reads it whole.
// Plain JavaScript, so that no loader adds to the time or the memory.
const { library, executablePath, args, url, read } = JSON.parse(process.argv[2] ?? "");
const viewport = { width: 1280, height: 720 };

/** @typedef {{ title: () => Promise<string | undefined>, read?: () => Promise<unknown>, close: () => Promise<void> }} Loaded */

/** @type {Record<string, () => Promise<Loaded>>} */
const LIBRARIES = {
  async followspot() {
    const { FollowspotDriver, createBrowserToolset } = await import("../dist/index.js");
    const driver = await FollowspotDriver.launch({ chromePath: executablePath, maxReadChars: Infinity });
    const toolset = createBrowserToolset(driver);
    /** @type {(member: string, args: object) => Promise<unknown>} */
    const call = async (member, args) => {
      const fields = { name: `browser_${member}`, arguments: JSON.stringify({ ...args, tab_id: null }) };
      return (
        await toolset.execute({ type: "function_call", call_id: member, status: "completed", ...fields })
      ).output;
    };
    await call("navigate", { url });
    return {
      title: async () => (await driver.state()).tabs[0]?.title,
      read: () => call("read_page", { filter: "all" }),
      close: () => driver.close(),
    };
  },
  async Playwright() {
    const { chromium } = await import("playwright-core");
    const browser = await chromium.launch({ executablePath, args });
    const page = await browser.newPage({ viewport });
    await page.goto(url, { waitUntil: "domcontentloaded" });
    return {
      title: () => page.title(),
      read: () => page.ariaSnapshot({ mode: "ai" }),
      close: () => browser.close(),
    };
  },
  async Puppeteer() {
    const { launch } = await import("puppeteer-core");
    const headless = executablePath.includes("shell") ? "shell" : true;
    const browser = await launch({ executablePath, args, headless, defaultViewport: viewport });
    const page = (await browser.pages())[0] ?? (await browser.newPage());
    await page.goto(url, { waitUntil: "domcontentloaded" });
    return { title: () => page.title(), close: () => browser.close() };
  },
};

const idle = process.memoryUsage.rss();
const start = performance.now();
const loaded = await LIBRARIES[library]?.();
const ms = performance.now() - start;
const answer = read ? await loaded?.read?.() : "";
const bytes = process.memoryUsage.rss() - idle;
console.log(
  JSON.stringify({ ms, bytes, title: await loaded?.title(), chars: JSON.stringify(answer).length }),
);
await loaded?.close();
