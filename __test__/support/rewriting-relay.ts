import { once } from "node:events";
import { WebSocket, WebSocketServer } from "ws";
import type { FixtureServer } from "./server.js";

/** A URL for one client of a browser, through which `edit` sees each command first. */
export async function rewritingRelay(
  server: FixtureServer,
  cdpUrl: string,
  edit: (command: { method: string; params: any }) => void,
): Promise<string> {
  const far = new WebSocket(cdpUrl);
  await once(far, "open");
  new WebSocketServer({ server: server.http }).on("connection", (near) => {
    far.on("message", (data) => near.send(`${data}`));
    near.on("close", () => far.terminate());
    near.on("message", (data) => {
      const command = JSON.parse(`${data}`);
      edit(command);
      far.send(JSON.stringify(command));
    });
  });
  return `ws://127.0.0.1:${server.port}/relay`;
}
