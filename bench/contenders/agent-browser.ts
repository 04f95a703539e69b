// Talks to agent-browser's daemon over its socket, so that no process is started for each command.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdtempSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { ariaOutline, type Contender, FLAGS, VIEWPORT } from "./contender.js";

const binary = fileURLToPath(
  new URL(
    `../node_modules/agent-browser/bin/agent-browser-${process.platform}-${process.arch}`,
    import.meta.url,
  ),
);

export async function agentBrowser(
  executablePath: string,
  scratch: string,
): Promise<Contender & { pid?: number }> {
  const home = mkdtempSync(join(scratch, "ab-"));
  chmodSync(binary, 0o755);
  const daemon = spawn(binary, {
    stdio: "ignore",
    env: {
      PATH: process.env.PATH,
      HOME: home,
      AGENT_BROWSER_DAEMON: "1",
      AGENT_BROWSER_SESSION: "bench",
      AGENT_BROWSER_SOCKET_DIR: home,
      AGENT_BROWSER_NO_VERSION_CHECK: "1",
      AGENT_BROWSER_IDLE_TIMEOUT_MS: "900000",
    },
  });
  const stop = (): void => void daemon.kill();
  process.on("exit", stop);
  const address = join(home, "bench.sock");
  while (!existsSync(address) && daemon.exitCode === null) await setTimeout(2);
  const socket = connect(address);
  await once(socket, "connect");
  const replies = createInterface({ input: socket })[Symbol.asyncIterator]();

  async function send(action: string, fields: object = {}): Promise<Record<string, unknown>> {
    socket.write(`${JSON.stringify({ id: action, action, ...fields })}\n`);
    const { success, data, error } = JSON.parse((await replies.next()).value ?? "");
    if (!success) throw new Error(error);
    return data;
  }
  await send("launch", { headless: true, executablePath, args: FLAGS });
  await send("viewport", VIEWPORT);

  const on = (action: string, ref: string | null, fields?: object): Promise<unknown> =>
    send(action, { selector: `@${ref}`, ...fields });
  const read = async (): Promise<string> => String((await send("snapshot")).snapshot);
  const evaluate = async (script: string): Promise<unknown> => (await send("evaluate", { script })).result;
  const tabs = async (): Promise<{ tabId: string; active: boolean }[]> =>
    (await send("tab_list")).tabs as { tabId: string; active: boolean }[];
  return {
    name: "agent-browser",
    pid: daemon.pid,
    members: {
      navigate: ({ url }) => send("navigate", { url, waitUntil: "domcontentloaded" }),
      read_page: read,
      get_page_text: async () => (await send("gettext", { selector: "body" })).text,
      find: async ({ query }) => ariaOutline.find(await read(), query),
      click: ({ target }) => on("click", target),
      type: ({ target, text }) => on("fill", target, { value: text }),
      key: ({ keys }) => send("press", { key: keys.join("+") }),
      scroll: (args) => send("scroll", args),
      scroll_to: ({ target }) => on("scrollintoview", target),
      wait_for: ({ text }) => send("wait", { text }),
      select_option: ({ target, values }) => on("select", target, { values }),
      hover: ({ target }) => on("hover", target),
      screenshot: async () => readFile(String((await send("screenshot")).path), "base64"),
      new_tab: ({ url }) => send("tab_new", { url }),
      list_tabs: async () => JSON.stringify(await tabs()),
      switch_tab: async () => send("tab_switch", { tabId: (await tabs()).find((tab) => !tab.active)?.tabId }),
      close_tab: async () => send("tab_close", { tabId: (await tabs()).at(-1)?.tabId }),
      set_checked: ({ target, checked }) => on(checked ? "check" : "uncheck", target),
      hover_at: ({ x, y }) => send("mousemove", { x, y }),
      run_script: ({ source }) => evaluate(source),
      read_diagnostics: async () => JSON.stringify(await send("console")),
    },
    ref: ariaOutline.ref,
    evaluate,
    async close() {
      await send("close").finally(stop);
      socket.destroy();
      process.off("exit", stop);
    },
  };
}
