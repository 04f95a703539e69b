// Reads a page's own state over a second debugging connection, which enables no domain and sends no input.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { WebSocket } from "ws";

export class Observer {
  private constructor(readonly port: string) {}

  /** For a browser that was started on this profile with `--remote-debugging-port=0`. */
  static async of(profile: string): Promise<Observer> {
    const [port] = (await readFile(join(profile, "DevToolsActivePort"), "utf8")).split("\n");
    return new Observer(port!);
  }

  /** The tabs that show a page of `origin`, the most recently active first. */
  async tabs(origin: string): Promise<{ url: string; webSocketDebuggerUrl: string }[]> {
    const targets = (await (await fetch(`http://127.0.0.1:${this.port}/json/list`)).json()) as any[];
    return targets.filter(({ type, url }) => type === "page" && url.startsWith(`${origin}/`));
  }

  /** The value of an expression in the main world of the most recently active tab of `origin`. */
  async evaluate(origin: string, expression: string): Promise<any> {
    const [tab] = await this.tabs(origin);
    if (!tab) throw new Error(`No tab shows ${origin}.`);
    const socket = new WebSocket(tab.webSocketDebuggerUrl);
    const signal = AbortSignal.timeout(20_000);
    try {
      await once(socket, "open", { signal });
      const params = { expression, returnByValue: true, awaitPromise: true };
      socket.send(JSON.stringify({ id: 1, method: "Runtime.evaluate", params }));
      const { result, error } = JSON.parse(String((await once(socket, "message", { signal }))[0]));
      const failure = error?.message ?? result?.exceptionDetails?.exception?.description;
      if (failure) throw new Error(failure);
      return result.result.value;
    } finally {
      socket.terminate();
    }
  }
}
