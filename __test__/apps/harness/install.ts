// Installs the applications into .apps/. Each ships its own front end, so these versions fix what the driver sees.
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "../../../scripts/lib/shell.mjs";

const FROM_PIP = ["django==5.2.20", "jupyterlab==4.7.0", "streamlit==1.69.0"];
const FROM_NPM = ["node-red@4.1.18"];

const pipFolder = join(root, ".apps", "python");
const npmFolder = join(root, ".apps", "node");

export const PYTHON = join(pipFolder, "bin", "python");
export const NODE_RED = join(npmFolder, "node_modules", "node-red", "red.js");

/** Runs `install` in an empty folder, unless it has already finished there for the same packages. */
function ensure(folder: string, packages: string[], install: () => void): void {
  const stamp = join(folder, "installed.txt");
  const wanted = packages.join(" ");
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === wanted) return;
  console.log(`Installing ${wanted}`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  install();
  writeFileSync(stamp, wanted);
}

/** vitest's global setup. */
export function setup(): void {
  ensure(pipFolder, FROM_PIP, () => {
    run("python3", ["-m", "venv", pipFolder]);
    run(PYTHON, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", ...FROM_PIP]);
  });
  ensure(npmFolder, FROM_NPM, () => {
    const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    run("npm", ["install", "--prefix", npmFolder, ...flags, ...FROM_NPM]);
  });
}
