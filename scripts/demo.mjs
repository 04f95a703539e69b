// `npm run demo`: sets up, then runs examples/demo.
import { setUp } from "./lib/setup.mjs";
import { run } from "./lib/shell.mjs";

await setUp();
run("tsx", ["examples/demo/main.ts"]);
