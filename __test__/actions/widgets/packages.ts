// Serves installed npm packages as static files.
import { readFile } from "node:fs/promises";
import { extname } from "node:path";
import type { Handler } from "../../support/server.js";

const NODE_MODULES = new URL("../../../node_modules", import.meta.url);
const TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".json": "application/json",
};

/** Answers `/katex/dist/katex.js` with that file of `node_modules`. */
export const packageFiles: Handler = async (_, response, { path }) => {
  const body = await readFile(new URL(NODE_MODULES + path)).catch(() => null);
  response.writeHead(body ? 200 : 404, {
    "content-type": TYPES[extname(path)] ?? "application/octet-stream",
  });
  response.end(body);
};
