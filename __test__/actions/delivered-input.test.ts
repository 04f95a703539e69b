// Nothing may make a model do twice what it has done once. The server counts.
import { describe, expect, test } from "../support/index.js";

const FORM = `<form method=post action=/pay><input name=n aria-label=Name><button>Pay</button></form>`;
const UNKNOWN = /was sent, but its outcome is unknown: .* check before you repeat it\./;
const posts = (server) => server.hits("/pay").filter(({ method }) => method === "POST").length;

describe.concurrent("input that has been delivered is reported as sent", () => {
  test.for([
    ["outlasts the deadline", () => {}, "the server did not answer in time"],
    ["is cut off", (request) => request.socket.destroy(), "the next page did not load"],
    ["fails with no page", (_, response) => response.writeHead(500).end(), "HTTP 500"],
  ])("when its POST %s", async ([, answer, cause], { server, isolated }) => {
    const tools = await isolated({ timeouts: { action: 3000 } });
    server.route("/pay", answer);
    await tools.ok("navigate", { url: server.page(FORM) });
    const target = await tools.ref("Pay button");
    const text = await tools.ok("click", { target });
    expect(posts(server)).toBeGreaterThan(0);
    expect(text).toContain(`The click on [${target}] was sent`);
    expect(text).toMatch(UNKNOWN);
    expect(text).toContain(cause);
    expect(text).not.toMatch(/try again/i);
  });

  test("when it is a key", async ({ server, isolated }) => {
    const tools = await isolated({ timeouts: { action: 3000 } });
    server.route("/pay", () => {});
    await tools.ok("navigate", { url: server.page(FORM) });
    await tools.ok("type", { target: await tools.ref("Name"), text: "Ada" });
    expect(await tools.ok("key", { keys: ["Enter"] })).toMatch(UNKNOWN);
    expect(posts(server)).toBe(1);
  });

  test("when a popup saves and closes itself", async ({ server, tools, open }) => {
    server.route("/pay", "<script>close()</script>");
    await open(`<button onclick="window.open('${server.page(FORM)}')">Add</button>`);
    await tools.ok("click", { target: await tools.ref("Add") });
    expect(await tools.ok("click", { target: await tools.ref("Pay button") })).toContain("Tab t2 has closed");
    expect(posts(server)).toBe(1);
  });

  test("when the page cannot be examined afterwards", async ({ server, isolated }) => {
    const tools = await isolated({ timeouts: { action: 3000 } });
    server.route("/pay", () => {});
    const blocks = `const x = new XMLHttpRequest(); x.open('POST', '/pay', false); x.send()`;
    await tools.ok("navigate", { url: server.page(`<button onclick="${blocks}">Pay</button>`) });
    expect(await tools.ok("click", { target: await tools.ref("Pay button") })).toMatch(UNKNOWN);
    expect(posts(server)).toBe(1);
  });

  test("when it is a script that leaves the page", async ({ server, isolated }) => {
    const tools = await isolated({}, { additionalMembers: ["run_script"], confirm: () => true });
    server.route("/pay", "Paid");
    await tools.ok("navigate", { url: server.page(FORM) });
    const source = "document.forms[0].submit(); await new Promise(() => {})";
    expect(await tools.ok("run_script", { source, timeout_ms: 10_000 })).toMatch(UNKNOWN);
    expect(posts(server)).toBe(1);
  });
});

describe.concurrent("the result of a POST", () => {
  test.for(["reload", "elsewhere back reload", "back forward reload"])(
    "is not sent again by %s",
    async (steps, { server, tools, open }) => {
      server.route("/pay", { headers: { "cache-control": "no-store" }, body: "Paid" });
      await open(FORM);
      await tools.ok("click", { target: await tools.ref("Pay button") });
      const answers = [];
      for (const step of steps.split(" ")) {
        answers.push(
          await tools.call("navigate", { url: step === "elsewhere" ? server.page("Home") : step }),
        );
      }
      expect(posts(server)).toBe(1);
      expect(answers.at(-1)).toMatchObject({ ok: false, text: expect.stringContaining("a second time") });
      expect(answers.map(({ text }) => text).join()).not.toContain('"reload"');
      await tools.ok("navigate", { url: server.url("/pay") });
      await tools.ok("navigate", { url: "reload" });
      expect(posts(server)).toBe(1);
    },
  );

  test("can be reloaded after a redirect", async ({ server, tools, open }) => {
    server.route("/pay", { status: 303, headers: { location: server.route("/paid", "Paid") } });
    await open(FORM);
    await tools.ok("click", { target: await tools.ref("Pay button") });
    await tools.ok("navigate", { url: "reload" });
    expect([posts(server), server.hits("/paid").length]).toEqual([1, 2]);
  });
});
