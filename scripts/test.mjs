// `npm test`: sets up, then runs cargo's tests and vitest. With arguments it runs only vitest, on those.
import "./setup.mjs";
import { run } from "./lib/shell.mjs";

const args = process.argv.slice(2);
if (args.length === 0) run("cargo", ["test", "--workspace", "--quiet"]);
run("vitest", ["run", ...args]);
