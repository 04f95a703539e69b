// The lower bound: the fewest protocol commands that do each action, with no checks and no result text.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { type Contender, FLAGS, VIEWPORT } from "./contender.js";

interface Reply {
  targetId: string;
  sessionId: string;
  data: string;
  result: { value: unknown };
}

/** With `port`, the browser also listens at `cdpUrl()`. */
export async function bareCdp(
  chromePath: string,
  scratch: string,
  { port = false } = {},
): Promise<Contender & { cdpUrl(): string }> {
  const profile = mkdtempSync(join(scratch, "cdp-"));
  const args = ["--headless", "--remote-debugging-pipe", `--user-data-dir=${profile}`, "--no-startup-window"];
  const chrome = spawn(chromePath, [...FLAGS, ...args, ...(port ? ["--remote-debugging-port=0"] : [])], {
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const messages = new EventEmitter();
  let partial = "";
  (chrome.stdio[4] as Readable).setEncoding("utf8").on("data", (chunk: string) => {
    const frames = chunk.split("\0");
    frames[0] = partial + frames[0];
    partial = frames.pop()!;
    for (const message of frames.map((frame) => JSON.parse(frame))) {
      messages.emit(`${message.id ?? message.method}`, message);
    }
  });

  let nextId = 0;
  let sessionId: string | undefined;
  async function send(method: string, params: object = {}): Promise<Reply> {
    const id = ++nextId;
    (chrome.stdio[3] as Writable).write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const [{ result, error }] = await once(messages, `${id}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  const { targetId } = await send("Target.createTarget", { url: "about:blank" });
  ({ sessionId } = await send("Target.attachToTarget", { targetId, flatten: true }));
  await send("Page.enable");
  await send("Emulation.setFocusEmulationEnabled", { enabled: true });
  await send("Emulation.setDeviceMetricsOverride", { ...VIEWPORT, deviceScaleFactor: 1, mobile: false });

  const evaluate = async (expression: string): Promise<unknown> =>
    (await send("Runtime.evaluate", { expression, returnByValue: true })).result.value;
  const on = (id: string | null, body: string): Promise<unknown> =>
    evaluate(`(e => { ${body} })(document.getElementById(${JSON.stringify(id)}))`);
  const centre = (id: string): Promise<unknown> =>
    on(
      id,
      `e.scrollIntoViewIfNeeded(); const r = e.getBoundingClientRect(), x = r.x + r.width / 2, y = r.y + r.height / 2;
       document.elementFromPoint(x, y); return { x, y }`,
    );
  const move = (point: unknown): Promise<unknown> =>
    send("Input.dispatchMouseEvent", { ...(point as object), type: "mouseMoved" });
  const click = (point: unknown): Promise<unknown> =>
    Promise.all([
      move(point),
      ...["mousePressed", "mouseReleased"].map((type) =>
        send("Input.dispatchMouseEvent", { ...(point as object), type, button: "left", clickCount: 1 }),
      ),
    ]);
  const capture = async (clip?: object): Promise<string> =>
    (await send("Page.captureScreenshot", { optimizeForSpeed: true, clip })).data;

  return {
    name: "bare CDP",
    members: {
      navigate: ({ url }) =>
        Promise.all([once(messages, "Page.domContentEventFired"), send("Page.navigate", { url })]),
      read_page: () => evaluate("document.body.innerText"),
      click: async ({ target }) => click(await centre(target)),
      type: ({ target, text }) =>
        on(target, "e.focus(); e.select()").then(() => send("Input.insertText", { text })),
      key: ({ keys: [key] }) =>
        Promise.all([
          send("Input.dispatchKeyEvent", { type: "keyDown", key, text: key }),
          send("Input.dispatchKeyEvent", { type: "keyUp", key }),
        ]),
      scroll: ({ direction, amount }) =>
        send("Input.dispatchMouseEvent", {
          type: "mouseWheel",
          x: 640,
          y: 360,
          deltaX: 0,
          deltaY: direction === "up" ? -amount : amount,
        }),
      scroll_to: ({ target }) => on(target, `e.scrollIntoView({ block: "center" })`),
      select_option: ({ target, values }) =>
        on(target, `e.value = ${JSON.stringify(values[0])}; e.dispatchEvent(new Event("change"))`),
      hover: async ({ target }) => move(await centre(target)),
      screenshot: () => capture(),
      zoom: ({ region: [x, y, right, bottom] }) =>
        capture({ x, y, width: right - x, height: bottom - y, scale: 2 }),
      set_checked: async ({ target }) => click(await centre(target)),
      click_at: ({ x, y }) => click({ x, y }),
      hover_at: move,
      run_script: ({ source }) => evaluate(source),
    },
    ref: (_, label) => label,
    evaluate,
    cdpUrl: () =>
      `ws://127.0.0.1:${readFileSync(join(profile, "DevToolsActivePort"), "utf8").replace("\n", "")}`,
    async close() {
      sessionId = undefined;
      void send("Browser.close");
      await once(chrome, "exit");
    },
  };
}
