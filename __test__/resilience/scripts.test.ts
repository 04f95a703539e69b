// Pages whose scripts will not let go.
import { describe, expect, test } from "../support/index.js";
import { BUTTON, carryOn, onCue, press, stall } from "../support/pages.js";

const STOPPED = /script .*was stopped/;

describe.concurrent("a busy loop", () => {
  test("is stopped for a read, which says so", async ({ server, tools, open }) => {
    const hang = onCue(server, "for (;;);");
    await open(`<p>Still here</p>${BUTTON}${hang.html}`);
    await hang.fire();
    const read = await tools.ok("read_page");
    expect(read).toContain("Still here");
    expect(read).toMatch(STOPPED);
    await press(tools, server);
  });

  test("is stopped in the handler of a click", async ({ server, tools, open }) => {
    await open(`<button onclick="for (;;);">Spin</button>${BUTTON}`);
    expect(await tools.ok("click", { target: await tools.ref("Spin") })).toMatch(STOPPED);
    await press(tools, server);
  });

  test("is stopped while the page is parsed", async ({ server, tools }) => {
    const url = server.page(`<p>Before</p><script>for (;;);</script>${BUTTON}`);
    expect(await tools.ok("navigate", { url })).toMatch(STOPPED);
    await press(tools, server);
  });

  test("does not hold up a navigation within its own process", async ({ server, tools, open }) => {
    const hang = onCue(server, "for (;;);");
    await open(hang.html);
    await hang.fire();
    await carryOn(tools, server);
  });

  test.for(["beforeunload", "pagehide"])(
    "in %s does not keep the tab",
    async (event, { server, tools, open }) => {
      await open(`${BUTTON}<script>addEventListener("${event}", () => { for (;;); })</script>`);
      await press(tools, server);
      await carryOn(tools, server);
    },
  );

  test("that a timer starts again can be read and left", async ({ server, tools, open }) => {
    const hang = onCue(server, "setInterval(() => { for (;;); }); for (;;);");
    await open(`<p>Still here</p>${hang.html}`);
    await hang.fire();
    expect(await tools.ok("read_page")).toContain("Still here");
    await carryOn(tools, server);
  });

  test("of promises is stopped for a screenshot", async ({ server, tools, open }) => {
    const hang = onCue(server, "(async () => { for (;;) await 0; })();");
    await open(`<p>Still here</p>${hang.html}`);
    await hang.fire();
    expect((await tools.call("screenshot")).image).toMatch(/^data:image\/png/);
  });

  test("in a cross-site frame leaves the rest to read and click", async ({ server, tools, open }) => {
    const hang = onCue(server, "for (;;);");
    await open(
      `<p>Outside</p>${BUTTON}<iframe src="${server.cross(server.page(`Inside${hang.html}`))}"></iframe>`,
    );
    await hang.fire();
    const read = await tools.ok("read_page");
    expect(read).toContain("Outside");
    expect(read).toMatch(/does not answer|was stopped/);
    await press(tools, server);
    await carryOn(tools, server);
  });
});

describe.concurrent("a script that is blocked", () => {
  test("on a request that is never answered can be read and left", async ({ server, tools, open }) => {
    const never = stall(server);
    const hang = onCue(
      server,
      `const x = new XMLHttpRequest(); x.open("GET", "${never.path}", false); x.send();`,
    );
    await open(`<p>Still here</p>${hang.html}`);
    await Promise.all([hang.fire(), never.asked()]);
    expect((await tools.call("read_page")).text).toMatch(/Still here|not responding/);
    await carryOn(tools, server);
  });

  test("for a second is left to finish", async ({ server, tools, open }) => {
    const work = "for (const end = Date.now() + 1000; Date.now() < end; ); this.textContent = 'Finished'";
    await open(`<button onclick="${work}">Work</button>`);
    const answer = await tools.ok("click", { target: await tools.ref("Work") });
    expect(answer).toContain("Finished");
    expect(answer).not.toMatch(STOPPED);
    await carryOn(tools, server);
  });
});

describe.concurrent("dialogs", () => {
  test("without end are cut short", async ({ server, tools, open }) => {
    await open(`<button onclick="for (let n = 0; ; n++) alert(n)">Nag</button>${BUTTON}`);
    expect(await tools.ok("click", { target: await tools.ref("Nag") })).toMatch(STOPPED);
    await press(tools, server);
  });

  test("without end on load can be left", async ({ server, tools }) => {
    await tools.ok("navigate", {
      url: server.page("<script>setInterval(() => { for (;;) alert(1) })</script>"),
    });
    await carryOn(tools, server);
  });

  test("on load are answered and reported", async ({ server, tools }) => {
    const url = server.page(`<script>fetch("/answer?" + confirm("Sure?"))</script>${BUTTON}`);
    expect(await tools.ok("navigate", { url })).toMatch(/confirm dialog was dismissed.*Sure\?/);
    expect((await server.waitForRequest("/answer")).query.has("false")).toBe(true);
  });

  test("between calls are answered, and reported with the next", async ({ server, tools, open }) => {
    const later = onCue(server, `alert("Later"); fetch("/after")`);
    await open(later.html);
    await Promise.all([later.fire(), server.waitForRequest("/after")]);
    expect(await tools.ok("read_page")).toMatch(/alert was dismissed.*Later/);
  });

  test("in a cross-site frame are answered", async ({ server, open }) => {
    await open(
      `<iframe src="${server.cross(server.page(`<script>alert(1); fetch("/after")</script>`))}"></iframe>`,
    );
    expect((await server.waitForRequest("/after")).host).toContain("localhost");
  });

  test("in a popup that has only just opened are answered", async ({ server, tools, open }) => {
    await open(`<button onclick="window.open().alert('Hello'); fetch('/after')">Open</button>`);
    expect(await tools.ok("click", { target: await tools.ref("Open") })).toMatch(/alert was dismissed/);
    await server.waitForRequest("/after");
  });
});

test("a page that breaks JavaScript's built-ins is read and clicked as usual", async ({
  server,
  tools,
  open,
}) => {
  await open(`<p>Plain words</p><input aria-label="Name" oninput="report('/typed')">
    <button onclick="report('/pressed')">Press</button><form name="body"><input name="children"></form>
    <script>
      const report = fetch.bind(window), { defineProperty, getOwnPropertyNames } = Object;
      const fail = () => { throw 1; };
      const owners = [JSON, Object, Reflect, Array.prototype, String.prototype, Promise.prototype, Map.prototype,
        Node.prototype, Element.prototype, Document.prototype, EventTarget.prototype, Function.prototype, window];
      for (let i = 0; i < owners.length; i++) {
        const names = getOwnPropertyNames(owners[i]);
        for (let j = 0; j < names.length; j++) try { defineProperty(owners[i], names[j], { get: fail }); } catch {}
      }
    </script>`);
  expect(await tools.ok("read_page")).toContain("Plain words");
  await tools.ok("type", { target: await tools.ref("Name"), text: "Ada" });
  await server.waitForRequest("/typed");
  await press(tools, server);
});
