import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, vi } from "vitest";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { test as base, describe, expect, toolsOf } from "../support/index.js";
import { commandLines } from "../support/processes.js";

afterEach(() => void vi.unstubAllEnvs());

const test = base.extend<{ temp: string }>({
  /** The temporary folder of this test's browsers, whose path is in each of their command lines. */
  temp: async ({}, use) => {
    const temp = await mkdtemp("/tmp/fs-");
    vi.stubEnv("TMPDIR", temp);
    await use(temp);
    await rm(temp, { recursive: true, force: true });
  },
});

const left = async (temp: string) => [...(await commandLines(temp)).values()];

/** Runs an application that opens `url` and then `ending`, and waits until the page is open. */
async function application(url: string, ending: string, options = {}) {
  const source = `
    import { FollowspotDriver } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url).href)};
    const driver = (globalThis.driver = await FollowspotDriver.launch(${JSON.stringify(options)}));
    await driver.navigate({ url: ${JSON.stringify(url)}, tab_id: null }, { signal: new AbortController().signal });
    console.log("open");
    ${ending}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", source], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const exit = once(child, "exit");
  await Promise.race([
    once(child.stdout, "data"),
    exit.then(() => Promise.reject(new Error("It ended early."))),
  ]);
  return { child, exit };
}

describe.skipIf(process.platform === "win32")("a launched browser", () => {
  const WAIT = "setInterval(() => {}, 1000)";

  test.for([
    ["ends with its driver forgotten", "", undefined, [0, null]],
    ["throws", "throw new Error('x')", undefined, [1, null]],
    ["gets SIGINT", WAIT, "SIGINT", [null, "SIGINT"]],
    ["gets SIGTERM", WAIT, "SIGTERM", [null, "SIGTERM"]],
    ["gets SIGKILL", WAIT, "SIGKILL", [null, "SIGKILL"]],
  ] as const)("does not outlive a host that %s", async ([, ending, signal, expected], { server, temp }) => {
    const { child, exit } = await application(
      server.page("<script>new Worker(URL.createObjectURL(new Blob(['for (;;);'])))</script>"),
      ending,
    );
    if (signal) {
      expect(await left(temp)).not.toEqual([]);
      child.kill(signal);
    }
    expect(await exit).toEqual(expected);
    await expect.poll(() => left(temp)).toEqual([]);
  });

  test("saves a kept profile when its host ends without closing it", async ({ server, temp }) => {
    const userDataDir = join(temp, "kept");
    const login = server.route("/login", { headers: { "set-cookie": "session=1; Max-Age=3600" } });
    await (
      await application(login, "", { userDataDir })
    ).exit;
    await expect.poll(() => left(temp)).toEqual([]);
    await using driver = await FollowspotDriver.launch({ userDataDir });
    await toolsOf(createBrowserToolset(driver)).ok("navigate", { url: server.route("/back", "Hello") });
    expect(server.hits("/back")[0]!.headers.cookie).toBe("session=1");
  });

  test("has its profile swept at the next launch, which spares those in use", async ({ server, temp }) => {
    await using living = await FollowspotDriver.launch();
    const inUse = await readdir(temp);
    const { child, exit } = await application(server.page("Hello"), WAIT);
    const abandoned = (await readdir(temp)).find((name) => !inUse.includes(name))!;
    child.kill("SIGKILL");
    await exit;
    await expect.poll(() => left(abandoned)).toEqual([]);
    expect(await readdir(temp)).toContain(abandoned);
    await (await FollowspotDriver.launch()).close();
    expect(await readdir(temp)).toEqual(inUse);
    await toolsOf(createBrowserToolset(living)).ok("navigate", { url: server.page("Hello") });
    await living.close();
    expect(await readdir(temp)).toEqual([]);
  });

  test("fails a pending call when it dies, and leaves nothing", async ({ server, temp }) => {
    await using driver = await FollowspotDriver.launch();
    const tools = toolsOf(createBrowserToolset(driver));
    const pending = tools.error("navigate", { url: server.route("/hang", () => {}) });
    await server.waitForRequest("/hang");
    const pid = driver.pid!;
    process.kill(pid, "SIGKILL");
    expect(await pending).toMatch(/gone|lost|closed|disconnected/i);
    expect(await tools.error("read_page")).toMatch(/gone|lost|closed|disconnected/i);
    await expect.poll(() => readdir(temp)).toEqual([]);
    // A zombie would still take the signal.
    expect(() => process.kill(pid, 0)).toThrow("ESRCH");
    await expect.poll(() => left(temp)).toEqual([]);
  });

  test("leaves no dump of its memory when it crashes", async ({ tmp, temp }) => {
    for (const name of ["HOME", "XDG_CONFIG_HOME"]) vi.stubEnv(name, tmp);
    await using driver = await FollowspotDriver.launch();
    process.kill(driver.pid!, "SIGABRT");
    await expect.poll(() => readdir(temp)).toEqual([]);
    expect((await readdir(tmp, { recursive: true })).filter((name) => name.endsWith(".dmp"))).toEqual([]);
  });

  test("is closed even when it is frozen", async ({ temp }) => {
    const driver = await FollowspotDriver.launch({ userDataDir: join(temp, "kept") });
    const child = await driver.isolated();
    process.kill(-driver.pid!, "SIGSTOP");
    await Promise.all([child.close(), driver.close(), driver.close()]);
    await expect.poll(() => left(temp)).toEqual([]);
    await expect.poll(() => readdir(temp)).toEqual(["kept"]);
  });

  test("keeps working after a flood on its standard error", async ({ server }) => {
    await using driver = await FollowspotDriver.launch({ args: ["--enable-logging=stderr"] });
    const tools = toolsOf(createBrowserToolset(driver));
    const flood = "for (let i = 0; i < 300; i++) console.log('x'.repeat(2000))";
    await tools.ok("navigate", { url: server.page(`<script>${flood}</script>Flooded`) });
    await tools.ok("navigate", { url: server.page("Still here") });
    expect(await tools.ok("get_page_text")).toContain("Still here");
  });

  test("that ends at once is reported with its last words, and is given no API key", async ({
    tmp,
    temp,
  }) => {
    vi.stubEnv("OPENAI_API_KEY", "hunter2");
    const chromePath = join(tmp, "browser");
    await writeFile(chromePath, `#!/bin/sh\nenv > "$0.env"; echo 'libnss3.so is missing' >&2; exit 127`, {
      mode: 0o755,
    });
    await expect(FollowspotDriver.launch({ chromePath })).rejects.toThrow(/127[^]*libnss3.so is missing/);
    expect(await readFile(`${chromePath}.env`, "utf8")).toMatch(/^(?![^]*hunter2)[^]*PATH=/);
    expect(await readdir(temp)).toEqual([]);
  });

  test.skipIf(process.platform !== "linux")(
    "is looked for on PATH and among Playwright's downloads",
    async ({ tmp }) => {
      for (const name of ["CHROME_PATH", "PATH", "PLAYWRIGHT_BROWSERS_PATH"]) vi.stubEnv(name, "");
      vi.stubEnv("HOME", tmp);
      const installed = await FollowspotDriver.launch().then(
        (driver) => driver.close().then(() => true),
        (error) => {
          expect(error.message).toMatch(
            /npx playwright-core install[^]*PATH, for .*chromium[^]*\/opt\/google/,
          );
          return false;
        },
      );
      if (installed) return;
      for (const revision of [999, 1200]) {
        const folder = join(tmp, `.cache/ms-playwright/chromium-${revision}/chrome-linux64`);
        await mkdir(folder, { recursive: true });
        await writeFile(join(folder, "chrome"), "#!/bin/sh\nexit 1", { mode: 0o755 });
      }
      await expect(FollowspotDriver.launch()).rejects.toThrow(/chromium-1200.* did not start/);
    },
  );
});

test("a tab behind another keeps painting", async ({ server, tools, open }) => {
  await open(
    `<script>fetch("/hold").then(() => requestAnimationFrame(() => fetch("/painted")))</script>`.replace(
      "/hold",
      server.route("/hold", async (_, response) => {
        await server.waitForRequest("/front");
        response.end();
      }),
    ),
  );
  await tools.ok("new_tab", {
    url: server.page("<script>requestAnimationFrame(() => fetch('/front'))</script>"),
  });
  expect((await server.waitForRequest("/painted")).method).toBe("GET");
});

test.for([
  [{ args: ["--proxy-server=direct://"] }, /args\[0\].*proxy option/],
  [{ args: ["--mute-audio", "http://a.test"] }, /args\[1\] must be a flag/],
  [{ chromePath: "/no/such/browser" }, /chromePath.*\/no\/such\/browser/],
] as const)("%j is a TypeError", async ([options, message]) => {
  const launching = FollowspotDriver.launch(options as never);
  await expect(launching).rejects.toThrow(TypeError);
  await expect(launching).rejects.toThrow(message);
});
