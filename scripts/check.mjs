// Every static check. All run even after one fails; name some to run only those.
import { join } from "node:path";
import { ensurePackages } from "./lib/setup.mjs";
import { attempt, fail, root, run } from "./lib/shell.mjs";

/** @type {Record<string, [program: string, ...args: string[]]>} */
const CHECKS = {
  rustfmt: ["cargo", "fmt", "--all", "--check"],
  clippy: ["cargo", "clippy", "--workspace", "--all-targets", "--quiet", "--", "-D", "warnings"],
  tsc: ["tsc"],
  "tsc-injected": ["tsc", "-p", "injected"],
  "tsc-examples": ["tsc", "-p", "examples"],
  "tsc-bench": ["tsc", "-p", "bench"],
  docs: [process.execPath, "scripts/check-docs.mjs"],
  oxlint: ["oxlint", "--deny-warnings"],
  prettier: ["prettier", "--check", "--log-level", "warn", "."],
  imports: [process.execPath, "scripts/check-imports.mjs"],
  generated: [process.execPath, "scripts/generate.mjs", "--check"],
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS);
ensurePackages(root);
if (chosen.includes("tsc-bench")) ensurePackages(join(root, "bench"));
// These see the package as its users do.
if (["tsc-examples", "tsc-bench", "docs"].some((name) => chosen.includes(name))) {
  run(process.execPath, ["scripts/build.mjs", "--lib"]);
}

const failed = chosen.filter((name) => {
  const [program, ...args] = CHECKS[name] ?? fail(`The checks are: ${Object.keys(CHECKS).join(", ")}.`);
  console.log(`check: ${name}`);
  return attempt(program, args).status !== 0;
});
if (failed.length > 0) fail(`Failed: ${failed.join(", ")}`);
