// Each cancelled call here would otherwise outlast its test.
import { describe, expect, test } from "../support/index.js";
import { BUTTON, carryOn, onCue, press, stall } from "../support/pages.js";

const PATIENT = { timeouts: { action: 600_000, navigation: 600_000, loading: 600_000 } };
const reason = new Error("The user pressed stop");

/** Starts a call, cancels it once `when` resolves, and expects the signal's own reason back. */
async function cancel(
  call: (options: { signal: AbortSignal }) => Promise<unknown>,
  when: () => Promise<unknown>,
) {
  const controller = new AbortController();
  const outcome = call({ signal: controller.signal }).catch((error: unknown) => error);
  await when();
  controller.abort(reason);
  expect(await outcome).toBe(reason);
}

describe.concurrent("cancelling", () => {
  test("stops a navigation, and the tab stays as it was", async ({ server, isolated }) => {
    const [tools, never] = [await isolated(PATIENT), stall(server)];
    await tools.ok("navigate", { url: server.page(BUTTON) });
    await cancel((options) => tools.call("navigate", { url: never.url }, options), never.asked);
    await never.dropped;
    await press(tools, server);
  });

  test("stops a page that has begun to arrive", async ({ server, isolated }) => {
    const [tools, slow] = [await isolated(PATIENT), stall(server, `${BUTTON}<img src="/parsing">`)];
    await cancel(
      (options) => tools.call("navigate", { url: slow.url }, options),
      () => server.waitForRequest("/parsing"),
    );
    await slow.dropped;
    await carryOn(tools, server);
  });

  test("stops the load that a click began", async ({ server, isolated }) => {
    const [tools, never] = [await isolated(PATIENT), stall(server)];
    await tools.ok("navigate", { url: server.page(`<a href="${never.url}">Away</a>${BUTTON}`) });
    const target = await tools.ref("Away");
    await cancel((options) => tools.call("click", { target }, options), never.asked);
    await never.dropped;
    await press(tools, server);
  });

  test("a click after it has aimed lets the next click through", async ({ server, isolated }) => {
    let ask;
    const asked = new Promise((resolve) => (ask = resolve));
    // The first question about the field comes between the aim and the press.
    const privacy = { hideValues: () => (ask(), new Promise((end) => setTimeout(end, 300, false))) };
    const tools = await isolated({ ...PATIENT, privacy }, { additionalMembers: ["click_at"] });
    const field = onCue(
      server,
      `document.body.append(Object.assign(document.createElement("input"), { value: "a" }))`,
    );
    const far = `<button style="position: fixed; left: 300px; top: 300px" onclick="fetch('/far')">Far</button>`;
    await tools.ok("navigate", { url: server.page(BUTTON + far + field.html) });
    const target = await tools.ref("Press button");
    await field.fire();
    await cancel(
      (options) => tools.call("click", { target }, options),
      () => asked,
    );
    await tools.ok("click_at", { x: 310, y: 310, button: "left", click_count: 1, keys: [] });
    expect(server.requests.map(({ path }) => path).slice(-1)).toEqual(["/far"]);
  });

  test("new_tab leaves no tab behind", async ({ server, isolated }) => {
    const [tools, never] = [await isolated(PATIENT), stall(server)];
    await cancel((options) => tools.call("new_tab", { url: never.url }, options), never.asked);
    await never.dropped;
    expect(tools.driver.state().tabs).toMatchObject([{ id: "t1", active: true }]);
  });

  test("lets go of held keys", async ({ server, isolated }) => {
    const tools = await isolated(PATIENT, { additionalMembers: ["hold_keys"] });
    const url = server.page(
      `<script>onkeydown = onkeyup = (e) => fetch("/" + e.type + "/" + e.code)</script>`,
    );
    await tools.ok("navigate", { url });
    await cancel(
      (options) => tools.call("hold_keys", { keys: ["Shift", "b"], duration_ms: 3000 }, options),
      () => server.waitForRequest("/keydown/KeyB"),
    );
    await Promise.all(["/keyup/KeyB", "/keyup/ShiftLeft"].map((path) => server.waitForRequest(path)));
  });

  test("lets go of the mouse button in a drag", async ({ server, isolated }) => {
    const tools = await isolated(PATIENT, { additionalMembers: ["drag_path"] });
    const url = server.page(
      `<script>onmousedown = onmouseup = (e) => fetch("/" + e.type + "?x=" + e.x)</script>`,
    );
    await tools.ok("navigate", { url });
    const path = Array.from({ length: 100 }, (_, step) => ({ x: 10 + step * 10, y: step % 2 ? 50 : 500 }));
    await cancel(
      (options) => tools.call("drag_path", { path, keys: [] }, options),
      () => server.waitForRequest("/mousedown"),
    );
    expect(Number((await server.waitForRequest("/mouseup")).query.get("x"))).toBeLessThan(1000);
  });

  test("ends a call on a page that is hung", async ({ server, isolated }) => {
    const tools = await isolated(PATIENT);
    await tools.ok("navigate", {
      url: server.page(`<button onclick="fetch('/spinning'); for (;;);">Spin</button>`),
    });
    const target = await tools.ref("Spin");
    await cancel(
      (options) => tools.call("click", { target }, options),
      () => server.waitForRequest("/spinning"),
    );
    await carryOn(tools, server);
  });

  test("a call that waits its turn leaves the running one alone", async ({ server, isolated }) => {
    const [{ driver, ok }, show] = [await isolated(PATIENT), onCue(server, `document.body.append("Ready")`)];
    await ok("navigate", { url: server.page(`<body onkeydown="fetch('/key')">${show.html}`) });
    const waiting = driver.wait_for({ text: "Ready", timeout_ms: 25_000, tab_id: null });
    await cancel(
      (options) => driver.key({ keys: ["a"], tab_id: null }, options),
      async () => {},
    );
    await show.fire();
    expect(await waiting).toContain("The text is there");
  });
});
