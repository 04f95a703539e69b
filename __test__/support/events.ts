import type { FixtureServer } from "./server.js";

/** A script that gives a page `tell(...words)`. The request is synchronous, so the server has it, in order, when the handler returns. */
export const TELL = `<script>function tell(...words) {
  const request = new XMLHttpRequest();
  request.open("POST", "/told", false);
  request.send(words.join(" "));
}</script>`;

/** What pages have told the server so far. */
export const told = (server: FixtureServer): string[] => server.hits("/told").map(({ body }) => body);

/** A style attribute that puts an element at an exact place. */
export const at = (x: number, y: number, width = 100, height = 100): string =>
  `style="position:absolute;left:${x}px;top:${y}px;width:${width}px;height:${height}px;border:0;padding:0"`;

/** The size of a PNG that is given as a data URL. */
export function pngSize(dataUrl = ""): number[] {
  const bytes = Buffer.from(dataUrl.replace("data:image/png;base64,", ""), "base64");
  return [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
}
