import { BrowserToolset, DEFAULT_BROWSER_MEMBERS } from "openai/helpers/browser";
import { ResponsesToolRunner } from "openai/helpers/responses-tool-runner";
import { createBrowserToolset, defaultConfirm, FollowspotDriver, makeUrlPolicy } from "../../lib/index.js";
import { scriptedModel } from "../../lib/testing.js";
import { expect, test, toolsOf } from "../support/index.js";

const MENU = `<title>T</title><button onclick="alert('Dialog words'); this.after('Page words')">Label words</button><button disabled>Label words</button>`;

test("the real runner finishes a task, and goes on after an error", async ({ server, driver }) => {
  const url = server.page(
    `<form action="/booked"><label>Guest <input name="guest"></label><button>Book</button></form>`,
  );
  const model = scriptedModel([
    { click: { target: "e99" } },
    { navigate: { url } },
    ({ ref }) => [
      { type: { target: ref("Guest"), text: "O'Neil #2" } },
      { click: { target: ref('"Book"') } },
    ],
    "Booked.",
  ]);
  const runner = new ResponsesToolRunner({ browser: createBrowserToolset(driver) });
  const response = await runner.run(model, { model: "scripted", store: false, input: "Book it." });
  expect(response.output_text).toBe("Booked.");
  expect(model.outputs.map((output) => output.ok)).toEqual([false, true, true, true]);
  expect(server.hits("/booked")[0]?.query.get("guest")).toBe("O'Neil #2");
});

test("the default toolset has the SDK's default members", ({ driver }) => {
  const names = createBrowserToolset(driver)
    .tools()
    .map((tool) => tool.name);
  expect(names).toEqual(DEFAULT_BROWSER_MEMBERS.map((member) => `browser_${member}`));
  expect(names).toHaveLength(18);
});

test("actions reveal the page only where the toolset lets reads go ungated", async ({ server, isolated }) => {
  const { driver, ...tools } = await isolated({ timeouts: { usable: 0 } });
  const toolsets = {
    bare: new BrowserToolset(driver, { confirm: defaultConfirm(driver), urlPolicy: makeUrlPolicy(driver) }),
    gated: createBrowserToolset(driver, { confirmReads: ["read_page"], confirm: () => true }),
    blind: createBrowserToolset(driver, { members: ["navigate", "click"] }),
    open: createBrowserToolset(driver),
  };
  const revealed: Record<string, unknown> = {};
  for (const [name, toolset] of Object.entries(toolsets)) {
    const under = toolsOf(toolset);
    const results = [await under.ok("navigate", { url: server.page(MENU) })];
    const [, enabled = "", disabled = ""] =
      /\[(e\d+)\].*\n\[(e\d+)\]/.exec(await tools.ok("read_page")) ?? [];
    results.push(
      await under.ok("click", { target: enabled }),
      await under.error("click", { target: disabled }),
    );
    revealed[name] = [...new Set(results.join().match(/\w+(?= words)/g))].toSorted();
  }
  expect(revealed).toEqual({ bare: [], gated: [], blind: [], open: ["Dialog", "Label", "Page"] });
});

test("the application's urlPolicy and confirm must both agree", async ({ server, isolated }) => {
  const asked: string[] = [];
  const tools = await isolated(
    { blockedDomains: ["localhost"] },
    {
      urlPolicy: (_, url) => asked.push(url) > 0 && !url.includes("admin"),
      confirm: ({ member }) => member !== "new_tab",
    },
  );
  await tools.error("navigate", { url: server.cross("/") });
  await tools.error("navigate", { url: `127.0.0.1:${server.port}/admin` });
  await tools.error("new_tab", { url: server.url("/") });
  expect(asked).toEqual([server.url("/admin"), server.url("/")]);
  expect(server.requests).toEqual([]);
});

test("makeUrlPolicy and defaultConfirm answer for a toolset of one's own", async ({ isolated }) => {
  const { driver } = await isolated({ allowedDomains: ["example.com"] });
  const context = (member: string) =>
    ({ member, arguments: { tab_id: null }, state: { tabs: [] }, call_id: "c" }) as never;
  const passes = (url: string) => makeUrlPolicy(driver)(context("navigate"), url, { signal: undefined });
  const urls = ["www.example.com", "back", "about:blank", "example.com.evil.test", "file:///x", ""];
  expect(urls.map(passes)).toEqual([true, true, true, false, false, false]);
  const members = ["click", "run_script", "upload_file", "download_file", "read_diagnostics"];
  expect(members.filter((member) => defaultConfirm(driver)(context(member), { signal: undefined }))).toEqual([
    "click",
  ]);
});

test.for([
  [{ additionalMembers: ["run_script"] }, /run_script needs a confirm/],
  [{ members: ["click", "upload_file"] }, /upload_file needs a confirm/],
  [{ confirmReads: ["find"] }, /confirmReads needs a confirm/],
  [{ members: ["clik"] }, /members holds clik/],
  [{ confirm: true }, /confirm must be a function/],
  [{ member: [] }, /member is not an option/],
] as const)("a wrong toolset option is a TypeError: %j", ([options, message], { host }) => {
  expect(() => createBrowserToolset(host, options as never)).toThrow(
    expect.objectContaining({ name: "TypeError", message: expect.stringMatching(message) }),
  );
});

test.for([
  [{ headles: true }, /headles/],
  [{ headless: "yes" }, /headless/],
  [{ viewport: { width: 0, height: 5 } }, /viewport/],
  [{ viewport: { width: 800 } }, /viewport.*height/],
  [{ maxReadChars: Number.NaN }, /maxReadChars/],
  [{ maxReadChars: -1 }, /maxReadChars/],
  [{ allowedDomains: "example.com" }, /allowedDomains/],
  [{ allowedDomains: new Set(["example.com"]) }, /allowedDomains/],
  [{ dialogs: "yes" }, /dialogs/],
  [{ timeouts: { action: -5 } }, /timeouts\.action/],
  [{ secrets: { key: "s3cret" } }, /^(?!.*s3cret)secrets\.key/],
  [{ secrets: { key: { value: "s3cret", domains: [] } } }, /secrets\.key\.domains/],
  [{ privacy: { hideValues: true } }, /privacy\.hideValues/],
] as const)("a wrong option is a TypeError before any browser starts: %j", async ([options, message]) => {
  // No browser is at this path, so reaching the launch would give another error.
  const launching = FollowspotDriver.launch({ chromePath: "/no/such/browser", ...options } as never);
  await expect(launching).rejects.toMatchObject({
    name: "TypeError",
    message: expect.stringMatching(message),
  });
});

test("a selector that the browser cannot parse is a TypeError", async ({ host }) => {
  await expect(host.isolated({ maskSelectors: ["p", "a[href"] })).rejects.toMatchObject({
    name: "TypeError",
    message: expect.stringContaining("a[href"),
  });
});

test("a closed driver has no tabs, refuses calls, and closes again", async ({ driver, tools }) => {
  await driver[Symbol.asyncDispose]();
  await driver.close();
  expect(await tools.call("read_page")).toMatchObject({
    error: expect.stringMatching(/has closed/),
    state: { tabs: [] },
  });
});
