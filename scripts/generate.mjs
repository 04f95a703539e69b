// Refreshes the generated files that are committed: native/, lib/generated/ and index.d.ts.
// With --check it changes nothing, and fails if one of them is out of date.
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync } from "node:fs";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buildAddon, writeBinding } from "./lib/addon.mjs";
import { generateBindings } from "./lib/bindings.mjs";
import { rollUpDeclarations } from "./lib/declarations.mjs";
import { fail, root } from "./lib/shell.mjs";

const checking = process.argv.includes("--check");
const fresh = mkdtempSync(join(tmpdir(), "followspot-generated-"));
process.on("exit", () => rmSync(fresh, { recursive: true }));
/** @type {string[]} */
const stale = [];

/** @param {string} path */
const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : null);

/**
 * Makes a committed file equal to its fresh version, or absent if it has none.
 * @param {string} file
 */
function sync(file) {
  const content = read(join(fresh, file));
  if (content === read(join(root, file))) return;
  if (checking) stale.push(file);
  else if (content === null) rmSync(join(root, file));
  else cpSync(join(fresh, file), join(root, file));
}

mkdirSync(join(fresh, "native"));
await writeBinding(buildAddon(), join(fresh, "native"));
for (const name of readdirSync(join(fresh, "native"))) sync(`native/${name}`);

const folders = [fresh, root].map((top) => join(top, "lib", "generated"));
for (const folder of folders) mkdirSync(folder, { recursive: true });
for (const [name, text] of generateBindings()) writeFileSync(join(fresh, "lib", "generated", name), text);
for (const name of new Set(folders.flatMap((folder) => readdirSync(folder)))) sync(`lib/generated/${name}`);

writeFileSync(join(fresh, "index.d.ts"), await rollUpDeclarations());
sync("index.d.ts");

if (stale.length > 0) fail(`Out of date: ${stale.join(", ")}. Run \`npm run generate\`.`);
