// The rules for Rust: what each crate may depend on, how large it may be, and that its modules form no cycle.
import { dirname, join } from "node:path";
import { moduleCycles } from "./modules.mjs";
import { readSources } from "./sources.mjs";

/** Crates with no I/O, that any crate above them may use. */
const BASE = ["options", "policy", "redact", "text"];
const CHROMIUM = [...BASE, "cdp", "proxy", "chromium"];
const BROWSER = [...CHROMIUM, "page", "browser"];

/**
 * The crates of this workspace that each one may depend on. The binding, `followspot`, may depend on all.
 * @type {Record<string, string[]>}
 */
const ALLOWED = {
  ...Object.fromEntries([...BASE, "cdp"].map((name) => [name, []])),
  page: BASE,
  extract: [...BASE, "page"],
  recorder: [...BASE, "page"],
  proxy: [...BASE, "cdp"],
  chromium: [...BASE, "cdp", "proxy"],
  browser: [...CHROMIUM, "page"],
  tools: BROWSER,
  fetch: [...BROWSER, "extract"],
  observe: [...BROWSER, "tools", "recorder"],
};

/** Of all lines of Rust, tests included. */
const MAX_SHARE = 1 / 5;

/**
 * A package as `cargo metadata` describes it.
 * @typedef {{ name: string, manifest_path: string, dependencies: { name: string, path?: string }[] }} Crate
 */

/** @param {string} name */
const shortName = (name) => name.replace("followspot-", "");

/** @param {Crate} crate */
function checkDependencies({ name, dependencies }) {
  if (name === "followspot") return [];
  const allowed = ALLOWED[shortName(name)];
  if (!allowed) return [`${name} is in no layer of scripts/layers/crates.mjs`];
  return dependencies
    .filter((dependency) => dependency.path !== undefined || dependency.name.startsWith("napi"))
    .filter((dependency) => !allowed.includes(shortName(dependency.name)))
    .map((dependency) => `${name} depends on ${dependency.name}`);
}

/**
 * Returns a message for each broken rule.
 * @param {Crate[]} crates
 */
export function checkCrates(crates) {
  const read = crates.map((crate) => {
    const folder = dirname(crate.manifest_path);
    const sources = readSources(join(folder, "src"), ".rs");
    const texts = [...sources.values(), ...readSources(join(folder, "tests"), ".rs").values()];
    return { crate, sources, lines: texts.join("").split("\n").length - 1 };
  });
  const total = read.reduce((sum, { lines }) => sum + lines, 0);
  return read.flatMap(({ crate, sources, lines }) => [
    ...checkDependencies(crate),
    ...moduleCycles(sources).map((cycle) => `${crate.name} has a cycle of modules: ${cycle}`),
    ...(lines > total * MAX_SHARE
      ? [`${crate.name} holds ${lines} of ${total} lines of Rust, which is more than a fifth`]
      : []),
  ]);
}
