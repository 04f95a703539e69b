// `npm run soak`: sets up, then runs scripts/soak/run.ts. With --no-build it takes the build that is there.
import { setUp } from "./lib/setup.mjs";
import { attempt } from "./lib/shell.mjs";

const args = process.argv.slice(2);
if (!args.includes("--no-build")) await setUp();
const node = ["--expose-gc", "--import", "tsx", "scripts/soak/run.ts"];
process.exitCode = attempt(process.execPath, [...node, ...args]).status ?? 1;
