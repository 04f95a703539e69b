// Holds the source to the layers of docs/architecture.md.
import { checkCrates } from "./layers/crates.mjs";
import { checkFolders } from "./layers/folders.mjs";
import { fail, output, root } from "./lib/shell.mjs";

const { packages } = JSON.parse(output("cargo", ["metadata", "--no-deps", "--format-version=1"]));
const errors = [...checkCrates(packages), ...checkFolders(root)];
if (errors.length > 0) fail(`The layering is broken:\n  ${errors.join("\n  ")}`);
