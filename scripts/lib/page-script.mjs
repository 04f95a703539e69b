import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./shell.mjs";

/** The name under which lib/ imports the in-page script. */
export const PAGE_SCRIPT = "followspot:page-script";

/** The source of a module whose default export is injected/index.ts, bundled into one script. */
export async function pageScriptModule() {
  const { outputFiles } = await build({
    entryPoints: [join(root, "injected", "index.ts")],
    bundle: true,
    format: "iife",
    target: "chrome120",
    minify: true,
    write: false,
  });
  return `export default ${JSON.stringify(outputFiles[0]?.text)};`;
}
