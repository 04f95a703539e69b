// Renderers that die. The tests take turns, since each kills all those of the file's browser.
import { describe, expect, test } from "../support/index.js";
import { killRenderers, procFile } from "../support/renderers.js";
import { BUTTON, carryOn, onCue, press, stall } from "../support/pages.js";

describe.skipIf(process.platform !== "linux")("a dead renderer", () => {
  test("fails the call that waits on it, and each after, until a reload", async ({
    host,
    server,
    tools,
    open,
  }) => {
    await open(BUTTON);
    const target = await tools.ref("Press");
    const waiting = tools.error("wait_for", { text: "Never", timeout_ms: 25_000 });
    killRenderers(host.pid);
    expect(await waiting).toContain("t1 has crashed");
    expect(await tools.error("click", { target })).toContain("t1 has crashed");
    expect(await tools.error("screenshot")).toContain("t1 has crashed");
    await tools.ok("navigate", { url: "reload" });
    expect(await tools.error("click", { target })).toContain("stale");
    await press(tools, server);
  });

  test("is replaced by a navigation that comes at once", async ({ host, server, tools, open }) => {
    await open(BUTTON);
    for (let round = 0; round < 3; round++) {
      killRenderers(host.pid);
      await carryOn(tools, server);
    }
  });

  // With Chromium's CDPScreenshotNewSurface feature on, this takes the whole browser down.
  test("under a capture harms only its tab", async ({ host, server, tools, open }) => {
    await open(BUTTON);
    for (let round = 0; round < 3; round++) {
      killRenderers(host.pid);
      await tools.call("screenshot");
      await carryOn(tools, server);
    }
  });

  test("is replaced by going back", async ({ host, server, tools, open }) => {
    await open(BUTTON);
    await open("Second");
    killRenderers(host.pid);
    await expect.poll(async () => (await tools.call("read_page")).text).toContain("crashed");
    await tools.ok("navigate", { url: "back" });
    await press(tools, server);
  });

  test("is reported by the navigation whose page it was parsing", async ({ host, server, isolated }) => {
    const tools = await isolated({ timeouts: { loading: 25_000 } });
    const loading = tools.error("navigate", { url: stall(server, `<script>fetch("/parsing")</script>`).url });
    await server.waitForRequest("/parsing");
    killRenderers(host.pid);
    expect(await loading).toContain("crashed");
    await carryOn(tools, server);
  });

  test("with a dialog open leaves a tab that can be revived", async ({ host, server, isolated }) => {
    let asked = false;
    const tools = await isolated({ dialogs: () => new Promise(() => (asked = true)) });
    const ask = onCue(server, "confirm('Sure?')");
    await tools.ok("navigate", { url: server.page(ask.html) });
    await ask.fire();
    await expect.poll(() => asked).toBe(true);
    killRenderers(host.pid);
    expect(await tools.error("read_page")).toContain("crashed");
    await carryOn(tools, server);
  });

  test("leaves a tab that can be closed", async ({ host, server, tools, open }) => {
    await open(BUTTON);
    killRenderers(host.pid);
    await tools.ok("close_tab", { tab_id: "t1" });
    await carryOn(tools, server);
  });

  test("of a frame leaves the rest of the page", async ({ host, server, tools, open }) => {
    // Its renderer is the one that holds the most memory.
    const inner = server.page("<script>ballast = new Uint8Array(2e8).fill(1)</script>Inside");
    const resident = (pid: number) => Number(procFile(pid, "statm").split(" ")[1] ?? 0);
    await open(`${BUTTON}<iframe src="${server.cross(inner)}"></iframe>`);
    await tools.ok("wait_for", { text: "Inside", timeout_ms: 20_000 });
    killRenderers(host.pid, (all) => all.toSorted((a, b) => resident(b) - resident(a)).slice(0, 1));
    await expect.poll(() => tools.ok("read_page")).toMatch(/frame here .*does not answer/);
    await press(tools, server);
    await tools.ok("navigate", { url: "reload" });
    await tools.ok("wait_for", { text: "Inside", timeout_ms: 20_000 });
  });
});
