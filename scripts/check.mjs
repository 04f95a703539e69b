// Every static check. All run even after one fails; name some to run only those.
import { attempt, fail } from "./lib/shell.mjs";

/** @type {Record<string, [program: string, ...args: string[]]>} */
const CHECKS = {
  rustfmt: ["cargo", "fmt", "--all", "--check"],
  clippy: ["cargo", "clippy", "--workspace", "--all-targets", "--quiet", "--", "-D", "warnings"],
  tsc: ["tsc"],
  "tsc-injected": ["tsc", "-p", "injected"],
  oxlint: ["oxlint", "--deny-warnings"],
  prettier: ["prettier", "--check", "--log-level", "warn", "."],
  imports: [process.execPath, "scripts/check-imports.mjs"],
  generated: [process.execPath, "scripts/generate.mjs", "--check"],
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CHECKS);
const failed = chosen.filter((name) => {
  const [program, ...args] = CHECKS[name] ?? fail(`The checks are: ${Object.keys(CHECKS).join(", ")}.`);
  console.log(`check: ${name}`);
  return attempt(program, args).status !== 0;
});
if (failed.length > 0) fail(`Failed: ${failed.join(", ")}`);
