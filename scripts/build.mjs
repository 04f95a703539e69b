// Builds the addon (native/) and the library (dist/). --addon or --lib builds only that one.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root } from "./lib/shell.mjs";

const flag = /** @type {const} */ ({ type: "boolean", default: false });
const { addon, lib, release } = parseArgs({ options: { addon: flag, lib: flag, release: flag } }).values;

if (!lib) {
  const { buildAddon, writeBinding } = await import("./lib/addon.mjs");
  await writeBinding(buildAddon({ release }), join(root, "native"));
}
if (!addon) {
  const { buildLibrary } = await import("./lib/library.mjs");
  await buildLibrary();
}
