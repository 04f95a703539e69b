// `npm run bench`: installs the peers, makes a release build, and runs bench/run.ts.
import { join } from "node:path";
import { ensurePackages } from "./lib/setup.mjs";
import { attempt, root, run } from "./lib/shell.mjs";

const args = process.argv.slice(2).filter((arg) => arg !== "--extraction");
const entry = process.argv.includes("--extraction")
  ? ["--expose-gc", "bench/extraction.ts"]
  : ["bench/run.ts"];
for (const folder of [root, join(root, "bench")]) ensurePackages(folder);
if (!args.includes("--no-build") && !args.includes("--help")) {
  run(process.execPath, ["scripts/build.mjs", "--release"]);
}
process.exitCode = attempt("tsx", [...entry, ...args]).status ?? 1;
