import type { FixtureServer } from "./server.js";

/** Gives a page `log(text)`, which tells the server what the page saw before it returns. */
export const LOG = `<script>function log(text) {
  const request = new XMLHttpRequest();
  request.open("POST", "/log", false);
  request.send(text);
}</script>`;

export const logged = (server: FixtureServer): string[] => server.hits("/log").map((seen) => seen.body);
