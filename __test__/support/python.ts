import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { promisify } from "node:util";
import { venvPython } from "../../scripts/lib/python.mjs";

const installed = existsSync(venvPython);
if (!installed && process.env.CI) throw new Error("CI needs steplight-sdk: run `npm run setup`.");

/**
 * Runs Python that can import PyPI's `steplight`, and parses what it prints as JSON. The code finds `input`
 * in the variable `data`. On a machine with no Python, `python.available` is false: skip the test.
 */
export const python = Object.assign(
  async (code: string, input: unknown = null, env: NodeJS.ProcessEnv = {}): Promise<any> => {
    const source = `import json, sys\ndata = json.load(sys.stdin)\n${code}`;
    const running = promisify(execFile)(venvPython, ["-X", "utf8", "-c", source], {
      env: { ...process.env, ...env },
      maxBuffer: Infinity,
    });
    running.child.stdin?.end(JSON.stringify(input));
    return JSON.parse((await running).stdout);
  },
  { available: installed },
);
