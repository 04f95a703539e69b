// PyPI's steplight-sdk checks recorded runs independently. Tests find it in .venv.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { attempt, root } from "./shell.mjs";

const windows = process.platform === "win32";
const venv = join(root, ".venv");

/** The Python that has steplight-sdk, once `ensurePython` has succeeded. */
export const venvPython = join(venv, windows ? "Scripts/python.exe" : "bin/python");

/** Makes .venv if it is missing. Without it the few tests that need it are skipped, except in CI. */
export function ensurePython() {
  if (existsSync(venvPython)) return;
  console.log("Installing steplight-sdk into .venv");
  const pip = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];
  const made =
    attempt(windows ? "python" : "python3", ["-m", "venv", venv]).status === 0 &&
    attempt(venvPython, [...pip, "steplight-sdk==0.2.0", "cryptography"]).status === 0;
  if (made) return;
  rmSync(venv, { recursive: true, force: true });
  console.warn("That needs Python 3 with venv and pip. The tests that use steplight-sdk will be skipped.");
}
