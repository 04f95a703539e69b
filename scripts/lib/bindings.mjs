// The TypeScript form of the Rust types. ts-rs writes it from tests that it derives. Each crate's tests are
// a process of their own, and would overwrite a file that another crate also exports to; so each crate
// writes to a folder of its own, and the files are merged.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { output, root } from "./shell.mjs";

/** Relative to the crate, which is the working folder of its tests. */
const FOLDER = ".bindings";

/** @param {string} declaration */
const nameOf = (declaration) => /^export type (\w+)/m.exec(declaration)?.[1] ?? "";

/**
 * One file with every import and declaration of its versions, sorted as ts-rs sorts them.
 * @param {string[]} versions
 */
function merge(versions) {
  const parts = versions.map((text) => text.trim().split("\n\n"));
  /** @type {Map<string, string[]>} */
  const imported = new Map();
  for (const [, names = "", from = ""] of versions
    .join("")
    .matchAll(/^import type \{ (.*) \} from (.*)$/gm)) {
    imported.set(from, [...new Set([...(imported.get(from) ?? []), ...names.split(", ")])].toSorted());
  }
  const imports = [...imported.keys()]
    .toSorted()
    .map((from) => `import type { ${imported.get(from)?.join(", ")} } from ${from}`);
  const declarations = [...new Set(parts.flatMap((part) => part.slice(1)))];
  const head = [versions[0]?.split("\n")[0], ...imports].join("\n");
  return `${[head, ...declarations.toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1))].join("\n\n")}\n`;
}

/** The text of each file of lib/generated/, by its name. */
export function generateBindings() {
  const folders = readdirSync(join(root, "crates")).map((crate) => join(root, "crates", crate, FOLDER));
  const clear = () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true }));
  clear();
  process.on("exit", clear);
  output("cargo", ["test", "--workspace", "--lib", "--quiet", "export_bindings"], {
    env: { TS_RS_EXPORT_DIR: FOLDER },
  });
  /** @type {Map<string, string[]>} */
  const versions = new Map();
  for (const folder of folders.filter((path) => existsSync(path))) {
    for (const name of readdirSync(folder)) {
      versions.set(name, [...(versions.get(name) ?? []), readFileSync(join(folder, name), "utf8")]);
    }
  }
  return new Map([...versions].map(([name, texts]) => [name, merge(texts)]));
}
