// Pages whose own state a test can ask for, over a socket that bypasses the driver.
import { EventEmitter, once } from "node:events";
import { type WebSocket, WebSocketServer } from "ws";
import type { FollowspotDriver } from "../../lib/index.js";
import { test as base, type Tools } from "./index.js";

export { describe, expect, refIn } from "./index.js";

export interface Stage extends Tools {
  /** Serves a page that `state` can query as `name`, and returns its URL. */
  serve(html: string, name: string): string;
  /** Opens a page, and returns what the navigation answered. */
  show(html: string): Promise<string>;
  /** The value of an expression in the page's own world. */
  state(expression: string, name?: string): Promise<any>;
  /** Clicks `find`'s best match. */
  click(query: string): Promise<string>;
  type(query: string, text: string): Promise<string>;
  select(query: string, ...values: string[]): Promise<string>;
}

const prelude = (name: string) => `<!doctype html><script>{
  window.hits = [];
  const socket = new WebSocket("ws://" + location.host + "/${name}");
  socket.onmessage = async ({ data }) => socket.send(JSON.stringify((await (0, eval)(data)) ?? null));
}</script>`;

export const test = base.extend<{ driver: FollowspotDriver; stage: Stage }>({
  // Each test loads a page of its own and stores nothing, so one tab serves a whole file.
  driver: ({ host }, use) => use(host),
  stage: async ({ server, tools }, use) => {
    const sockets = new Map<string, WebSocket>();
    const arrivals = new EventEmitter();
    new WebSocketServer({ server: server.http }).on("connection", (socket, { url = "" }) => {
      sockets.set(
        url.slice(1),
        socket.on("error", () => {}),
      );
      arrivals.emit(url.slice(1));
    });
    const serve = (html: string, name: string) => server.page(prelude(name) + html);
    await use({
      ...tools,
      serve,
      show(html) {
        sockets.delete("top");
        return tools.ok("navigate", { url: serve(html, "top") });
      },
      async state(expression, name = "top") {
        if (!sockets.has(name)) await once(arrivals, name);
        const socket = sockets.get(name)!;
        socket.send(expression);
        return JSON.parse(String((await once(socket, "message"))[0]));
      },
      click: async (query) => tools.ok("click", { target: await tools.ref(query) }),
      type: async (query, text) => tools.ok("type", { target: await tools.ref(query), text }),
      select: async (query, ...values) =>
        tools.ok("select_option", { target: await tools.ref(query), values }),
    });
  },
});
