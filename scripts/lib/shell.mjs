// Running other programs from the scripts. Needs no dependency, so that set-up can use it.
import { spawnSync } from "node:child_process";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The top of the checkout. */
export const root = fileURLToPath(new URL("../..", import.meta.url));

/** @typedef {import("node:child_process").SpawnSyncOptions} Options */

/**
 * Runs a program, by default at the top of the checkout, with the project's own tools on the PATH.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function attempt(program, args, options = {}) {
  const PATH = [join(root, "node_modules", ".bin"), process.env.PATH].join(delimiter);
  // On Windows npm and the tools that it installs are batch files, which only a shell starts.
  const shell = process.platform === "win32" && !["cargo", "git", process.execPath].includes(program);
  const quote = (/** @type {string} */ word) => (shell && word.includes(" ") ? `"${word}"` : word);
  return spawnSync(quote(program), args.map(quote), {
    cwd: root,
    stdio: "inherit",
    maxBuffer: Infinity,
    shell,
    ...options,
    env: { ...process.env, PATH, ...options.env },
    encoding: "utf8",
  });
}

/**
 * Like `attempt`, but a failure ends this script.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function run(program, args, options) {
  const { status, error, stdout } = attempt(program, args, options);
  if (error && program === "cargo")
    fail("Building followspot needs Rust. Install it from https://rustup.rs.");
  if (error) fail(`Could not start ${program}: ${error.message}`);
  if (status !== 0) fail(`Failed: ${[program, ...args].join(" ")}`);
  return stdout;
}

/**
 * Like `run`, and returns what the program printed.
 * @param {string} program
 * @param {string[]} args
 * @param {Options} [options]
 */
export function output(program, args, options) {
  return run(program, args, { stdio: ["ignore", "pipe", "inherit"], ...options });
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}
