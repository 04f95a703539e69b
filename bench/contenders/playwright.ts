import { chromium, type Locator } from "playwright-core";
import { ariaOutline, type Contender, FLAGS, VIEWPORT } from "./contender.js";

export async function playwright(executablePath: string): Promise<Contender> {
  // Its own signal handlers close its browser but leave the benchmark running.
  const browser = await chromium.launch({
    executablePath,
    args: FLAGS,
    handleSIGTERM: false,
    handleSIGHUP: false,
  });
  const context = await browser.newContext({ viewport: VIEWPORT });
  context.setDefaultTimeout(15_000);
  let page = await context.newPage();
  const at = (ref: string | null): Locator => page.locator(`aria-ref=${ref}`);
  const read = (): Promise<string> => page.ariaSnapshot({ mode: "ai" });
  const go = (url: string | null): Promise<unknown> => page.goto(`${url}`, { waitUntil: "domcontentloaded" });
  return {
    name: "Playwright",
    members: {
      navigate: ({ url }) => go(url),
      read_page: read,
      get_page_text: () => page.innerText("body"),
      find: async ({ query }) => ariaOutline.find(await read(), query),
      click: ({ target }) => at(target).click(),
      type: ({ target, text }) => at(target).fill(text),
      key: ({ keys }) => page.keyboard.press(keys.join("+")),
      scroll: ({ direction, amount }) => page.mouse.wheel(0, direction === "up" ? -amount : amount),
      scroll_to: ({ target }) => at(target).scrollIntoViewIfNeeded(),
      wait_for: ({ text }) => page.getByText(text).waitFor(),
      select_option: ({ target, values }) => at(target).selectOption(values),
      hover: ({ target }) => at(target).hover(),
      screenshot: async () => (await page.screenshot()).toString("base64"),
      zoom: async ({ region: [x, y, right, bottom] }) =>
        (await page.screenshot({ clip: { x, y, width: right - x, height: bottom - y } })).toString("base64"),
      async new_tab({ url }) {
        page = await context.newPage();
        await go(url);
      },
      list_tabs: () => Promise.all(context.pages().map(async (tab) => `${await tab.title()} ${tab.url()}`)),
      switch_tab: () => (page = context.pages().find((tab) => tab !== page)!).bringToFront(),
      async close_tab() {
        await context.pages().at(-1)!.close();
        page = context.pages()[0]!;
      },
      set_checked: ({ target, checked }) => at(target).setChecked(checked),
      click_at: ({ x, y }) => page.mouse.click(x, y),
      hover_at: ({ x, y }) => page.mouse.move(x, y),
      async drag_path({ path }) {
        for (const [index, { x, y }] of path.entries()) {
          await page.mouse.move(x, y);
          if (index === 0) await page.mouse.down();
        }
        await page.mouse.up();
      },
      hold_keys: ({ keys, duration_ms }) => page.keyboard.press(keys.join("+"), { delay: duration_ms }),
      run_script: ({ source }) => page.evaluate(source),
    },
    ref: ariaOutline.ref,
    evaluate: (expression) => page.evaluate(expression),
    close: () => browser.close(),
  };
}
