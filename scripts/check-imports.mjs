// Holds imports to the layers of docs/architecture.md: lib -> src -> crates.
import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, sep } from "node:path";
import ts from "typescript";
import { PAGE_SCRIPT } from "./lib/page-script.mjs";
import { fail, output, root } from "./lib/shell.mjs";

/**
 * The crates of this workspace that each one may depend on.
 * @type {Record<string, string[]>}
 */
const CRATES = {
  cdp: [],
  options: [],
  policy: [],
  redact: [],
  text: [],
  page: ["policy", "redact", "text"],
  extract: ["page", "text"],
  recorder: ["options", "page", "policy", "redact", "text"],
  proxy: ["cdp", "policy"],
  chromium: ["cdp", "options", "policy", "proxy"],
  browser: ["cdp", "chromium", "extract", "options", "page", "policy", "proxy", "recorder", "redact", "text"],
};

/** @type {string[]} */
const faults = [];

const { packages } = JSON.parse(output("cargo", ["metadata", "--no-deps", "--format-version=1"]));
for (const { name, dependencies } of packages) {
  if (name === "followspot") continue;
  const allowed = CRATES[name.replace("followspot-", "")]?.map((crate) => `followspot-${crate}`) ?? [];
  for (const dependency of dependencies) {
    const layered = dependency.path !== undefined || dependency.name.startsWith("napi");
    if (layered && !allowed.includes(dependency.name)) faults.push(`${name} depends on ${dependency.name}`);
  }
}

/**
 * @param {string} folder
 * @param {(specifier: string, target: string) => boolean} mayLeave Judges an import that leaves the folder.
 */
function checkFolder(folder, mayLeave) {
  for (const name of readdirSync(join(root, folder), { recursive: true, encoding: "utf8" })) {
    if (!name.endsWith(".ts")) continue;
    const file = join(folder, name);
    for (const { fileName } of ts.preProcessFile(readFileSync(join(root, file), "utf8")).importedFiles) {
      const target = fileName.startsWith(".") ? join(dirname(file), fileName).replaceAll(sep, "/") : "";
      if (target.startsWith(`${folder}/`) || mayLeave(fileName, target)) continue;
      faults.push(`${file} imports ${fileName}`);
    }
  }
}

const peers = Object.keys(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).peerDependencies);
checkFolder(
  "lib",
  (specifier, target) =>
    isBuiltin(specifier) ||
    specifier === PAGE_SCRIPT ||
    target === "native/index.cjs" ||
    peers.some((peer) => `${specifier}/`.startsWith(`${peer}/`)),
);
checkFolder("injected", (_, target) => target.startsWith("lib/generated/"));

if (faults.length > 0) fail(`These imports break the layering:\n  ${faults.join("\n  ")}`);
