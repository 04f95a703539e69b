// What `npm test` and `npm run demo` do first. Each step is quick once it has been done.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ensureBrowser } from "./browser.mjs";
import { root, run } from "./shell.mjs";

/**
 * @param {string} lockFile
 * @returns {Record<string, { version?: string, optional?: boolean }>}
 */
const packagesIn = (lockFile) =>
  existsSync(lockFile) ? JSON.parse(readFileSync(lockFile, "utf8")).packages : {};

/**
 * Installs a folder's packages unless those of its lock file are there.
 * @param {string} cwd
 */
export function ensurePackages(cwd) {
  const installed = packagesIn(join(cwd, "node_modules", ".package-lock.json"));
  const wanted = Object.entries(packagesIn(join(cwd, "package-lock.json")));
  if (
    wanted.every(([path, { version, optional }]) => !path || optional || installed[path]?.version === version)
  )
    return;
  // Scripts are off because `prepare` makes a release build.
  run("npm", ["ci", "--ignore-scripts", "--include=dev", "--loglevel=error"], { cwd });
}

/** Installs the dependencies, builds, and installs a browser if there is none. With `prebuilt`, native/ is left as it is. */
export async function setUp({ prebuilt = false } = {}) {
  ensurePackages(root);
  run(process.execPath, ["scripts/build.mjs", ...(prebuilt ? ["--lib"] : [])]);
  await ensureBrowser();
}
