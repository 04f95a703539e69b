// What `npm test` and `npm run demo` do first. Each step is quick once it has been done.
import { statSync } from "node:fs";
import { join } from "node:path";
import { ensureBrowser } from "./browser.mjs";
import { root, run } from "./shell.mjs";

/** @param {string} path */
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

/**
 * Installs a folder's packages unless they are newer than its lock file.
 * @param {string} cwd
 */
export function ensurePackages(cwd) {
  if (changedAt(join(cwd, "node_modules/.package-lock.json")) >= changedAt(join(cwd, "package-lock.json")))
    return;
  // Scripts are off because `prepare` makes a release build.
  run("npm", ["ci", "--ignore-scripts", "--include=dev", "--loglevel=error"], { cwd });
}

/** Installs the dependencies, builds, and sees to a browser. With `prebuilt`, native/ is left as it is. */
export async function setUp({ prebuilt = false } = {}) {
  ensurePackages(root);
  run(process.execPath, ["scripts/build.mjs", ...(prebuilt ? ["--lib"] : [])]);
  await ensureBrowser();
}
