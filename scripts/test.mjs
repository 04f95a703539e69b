// `npm test`: sets up, then runs cargo's tests and vitest. With arguments it runs only vitest, on those.
// --prebuilt tests the binary that is in native/, and needs no Rust.
import { ensurePython } from "./lib/python.mjs";
import { setUp } from "./lib/setup.mjs";
import { run } from "./lib/shell.mjs";

const args = process.argv.slice(2);
await setUp({ prebuilt: args.includes("--prebuilt") });
ensurePython();
if (args.length === 0) run("cargo", ["test", "--workspace", "--quiet"]);
run("vitest", ["run", ...args.filter((arg) => arg !== "--prebuilt")]);
