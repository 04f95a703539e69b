import { execFileSync } from "node:child_process";
import type { ServerResponse } from "node:http";
import { start } from "../support/child.js";
import { describe, expect, type FixtureServer, test } from "../support/index.js";
import { ARTICLE, failed, fetched } from "./pages.js";

/** The browsers that this process has started, and that are alive. */
function browsers(): number[] {
  const rows = execFileSync("ps", ["-axww", "-o", "pid=,ppid=,args="], { encoding: "utf8" }).split("\n");
  const ours = rows
    .map((row) => row.trim().split(/\s+/))
    .filter(([, parent]) => Number(parent) === process.pid);
  return ours.filter((row) => row.includes("--remote-debugging-pipe")).map(([pid]) => Number(pid));
}

function echoCookies(server: FixtureServer): string {
  return server.route("/whoami", (request, response) =>
    response.end(`Cookies: ${request.headers.cookie ?? "none"}`),
  );
}

describe("the shared browser", () => {
  test("runs eight fetches at once, and closes every page", async ({ server }) => {
    const held: ServerResponse[] = [];
    let [open, most] = [0, 0];
    server.route("/stream", (request, response) => {
      open++;
      request.socket.on("close", () => open--);
      response.writeHead(200, { "content-type": "text/event-stream" }).write(":\n\n");
    });
    const url = server.route("/held", (_, response) => {
      most = Math.max(most, held.push(response));
      if (server.hits("/held").length < 8) return;
      // Long enough for a ninth to arrive, if it had been let through.
      setTimeout(() => {
        for (const one of held.splice(0)) {
          one
            .setHeader("content-type", "text/html")
            .end(`${ARTICLE}<script>new EventSource("/stream")</script>`);
        }
      }, 300);
    });
    await Promise.all(Array.from({ length: 12 }, () => fetched(url)));
    expect(most).toBe(8);
    expect(server.hits("/stream").length).toBeGreaterThan(0);
    await expect.poll(() => open).toBe(0);
  });

  test("does not keep Node alive", async ({ server }) => {
    // The timer cannot hold the process, and fires only if something else does, well before the idle close.
    const script = `import { webFetch } from ${JSON.stringify(new URL("../../dist/index.js", import.meta.url).href)};
      console.log((await webFetch({ url: process.argv[1] }, { allowPrivateNetwork: true })).title);
      setTimeout(() => console.log("still alive"), 5000).unref();`;
    const { done } = start(process.execPath, ["--input-type=module", "-e", script, server.page(ARTICLE)]);
    expect(await done).toMatchObject({ code: 0, stdout: "Harbour reopens\n" });
  });

  test("shares no cookies or storage between fetches", async ({ server }) => {
    const script = `<script>document.write("Visits: " + (localStorage.n = Number(localStorage.n ?? 0) + 1))</script>`;
    const url = server.route("/login", { headers: { "set-cookie": "id=1" }, body: script });
    expect([(await fetched(url)).content, (await fetched(url)).content]).toEqual(["Visits: 1", "Visits: 1"]);
    expect((await fetched(echoCookies(server))).content).toBe("Cookies: none");
  });

  test.skipIf(process.platform === "win32")(
    "is one, restarts after a crash, and closes when idle",
    async ({ server }) => {
      const url = server.page(ARTICLE);
      await Promise.all([fetched(url), fetched(url)]);
      const [first, ...others] = browsers();
      expect(others).toEqual([]);
      process.kill(first!, "SIGKILL");
      await fetched(url);
      expect(browsers()).toHaveLength(1);
      expect(browsers()).not.toContain(first);
      await expect.poll(browsers, { timeout: 20_000, interval: 500 }).toEqual([]);
      await fetched(url);
    },
  );
});

describe("with a driver", () => {
  test("a fetch has its login, gives back changed cookies, and leaves its tabs alone", async ({
    server,
    isolated,
  }) => {
    const { driver, ok } = await isolated({ extraHeaders: { "127.0.0.1": { "x-team": "blue" } } });
    const script = `document.cookie = "id=1"; document.cookie = "old=1"; localStorage.token = "t1"`;
    await ok("navigate", { url: server.page(`<script>${script}</script>`) });
    const before = driver.state();

    const url = server.route("/account", (_, response) => {
      response.setHeader("set-cookie", ["id=2", "old=; Max-Age=0"]).setHeader("content-type", "text/html");
      response.end("<script>document.write(localStorage.token)</script>");
    });
    expect((await fetched(url, { driver })).content).toBe("t1");
    expect(server.hits("/account")[0]!.headers).toMatchObject({ cookie: "id=1; old=1", "x-team": "blue" });
    expect(driver.state()).toEqual(before);
    await ok("navigate", { url: echoCookies(server) });
    expect(server.hits("/whoami")[0]!.headers.cookie).toBe("id=2");
  });

  test("its lists, masks and secrets hold, beside the fetch's own rules", async ({ server, isolated }) => {
    const { driver } = await isolated({
      blockedDomains: ["localhost"],
      maskSelectors: [".salary"],
      secrets: { key: { value: "*hunter_2*", domains: ["127.0.0.1"] } },
    });
    const url = server.page('<title>*hunter_2*</title><p>Key *hunter_2*</p><p class="salary">90,000</p>');
    expect((await failed(url, { driver })).details).toContain("loopback");
    expect((await failed(server.cross(url), { driver, allowedDomains: ["localhost"] })).details).toContain(
      "blockedDomains",
    );
    expect(server.connections).toBe(0);
    expect(await fetched(url, { driver, format: "markdown" })).toMatchObject({
      title: "{{key}}",
      content: "Key {{key}}",
    });
    await driver.close();
    expect((await failed(url, { driver, allowPrivateNetwork: true })).details).toContain("closed");
  });
});
