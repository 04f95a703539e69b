// The rules for TypeScript: what each folder of lib/ and injected/ may import.
import { isBuiltin } from "node:module";
import { join, posix } from "node:path";
import ts from "typescript";
import { readSources } from "./sources.mjs";

const CORE = ["lib/core", "lib/generated", "native/index.cjs", "node:", "followspot:"];
const PRODUCTS = [...CORE, "lib/fetch", "lib/recorder"];
const DOM = ["injected/dom", "lib/generated"];
const ACTION = [...DOM, "injected/snapshot", "injected/action"];

/**
 * The folders, entry files and packages that each folder or entry file may import, types included.
 * `node:` stands for Node's own modules, and `followspot:` for the bundled page scripts.
 * @type {Record<string, string[]>}
 */
const ALLOWED = {
  "lib/generated": [],
  "lib/core": [...CORE, "@browserbasehq/sdk"],
  "lib/fetch": CORE,
  "lib/recorder": CORE,
  "lib/cli": PRODUCTS,
  "lib/openai": [...PRODUCTS, "openai"],
  "lib/testing": [...PRODUCTS, "lib/openai", "lib/testing.ts", "openai"],
  "lib/index.ts": [...PRODUCTS, "lib/openai"],
  "lib/testing.ts": ["lib/testing", "openai"],
  "lib/vitest.ts": ["lib/index.ts", "lib/testing", "openai", "vitest"],
  "injected/dom": DOM,
  "injected/snapshot": DOM,
  "injected/action": ACTION,
  "injected/fetch": ACTION,
  "injected/recorder": ACTION,
  "injected/api.ts": ACTION,
  "injected/index.ts": [...ACTION, "injected/api.ts"],
};

/** @param {string} path */
const layerOf = (path) => path.split("/", 2).join("/");

/**
 * The layer or the package that an import names.
 * @param {string} file
 * @param {string} specifier
 */
function targetOf(file, specifier) {
  if (specifier.startsWith(".")) {
    return layerOf(posix.join(posix.dirname(file), specifier).replace(/\.js$/, ".ts"));
  }
  return isBuiltin(specifier) ? "node:" : (/^(?:\w+:|(?:@[^/]+\/)?[^/]+)/.exec(specifier)?.[0] ?? specifier);
}

/**
 * Returns a message for each import that breaks a rule.
 * @param {string} root The top of the checkout.
 */
export function checkFolders(root) {
  return ["lib", "injected"].flatMap((top) =>
    [...readSources(join(root, top), ".ts")].flatMap(([name, text]) => {
      const file = `${top}/${name}`;
      const layer = layerOf(file);
      const allowed = ALLOWED[layer];
      if (!allowed) return [`${file} is in no layer of scripts/layers/folders.mjs`];
      return ts
        .preProcessFile(text, true, true)
        .importedFiles.filter(({ fileName }) => ![layer, ...allowed].includes(targetOf(file, fileName)))
        .map(({ fileName }) => `${file} imports ${fileName}`);
    }),
  );
}
