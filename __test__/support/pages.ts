import { randomUUID } from "node:crypto";
import type { FixtureServer, Tools } from "./index.js";

/** A script that requests `path` synchronously. */
export function tell(path: string): string {
  return `{ const x = new XMLHttpRequest(); x.open("GET", "${path}", false); x.send(); }`;
}

/** A script element that runs `code` when the test calls `fire`, which resolves as the code begins. */
export function onCue(server: FixtureServer, code: string): { html: string; fire(): Promise<unknown> } {
  const path = `/cue-${randomUUID()}`;
  let release: (value?: unknown) => void;
  const released = new Promise((resolve) => (release = resolve));
  server.route(path, (_, response) => released.then(() => response.end()));
  return {
    html: `<script>fetch("${path}").then(() => { ${tell(`${path}/begun`)} ${code} })</script>`,
    fire: () => (release(), server.waitForRequest(`${path}/begun`)),
  };
}

/** A URL whose answer stops after `start`, or never starts. `dropped` resolves when the browser hangs up. */
export function stall(server: FixtureServer, start?: string, type = "text/html") {
  const path = `/stall-${randomUUID()}`;
  const dropped = new Promise((resolve) =>
    server.route(path, (_, response) => {
      response.on("close", resolve);
      if (start !== undefined) response.writeHead(200, { "content-type": type }).write(start);
    }),
  );
  return { path, url: server.url(path), dropped, asked: () => server.waitForRequest(path) };
}

/** A button that requests `/pressed` when clicked. */
export const BUTTON = `<button onclick="fetch('/pressed')">Press</button>`;

/** Resolves once a click on the page's `BUTTON` has reached the server. */
export async function press(tools: Tools, server: FixtureServer): Promise<void> {
  const before = server.hits("/pressed").length;
  await tools.ok("click", { target: await tools.ref("Press button") });
  await server.waitForRequest(() => server.hits("/pressed").length > before);
}

/** Resolves once the tab has gone to a new page and taken a click there. */
export async function carryOn(tools: Tools, server: FixtureServer): Promise<void> {
  await tools.ok("navigate", { url: server.page(BUTTON) });
  await press(tools, server);
}
