import { type ChildProcess, spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";

/** How a program ended, and all that it printed. */
export interface Outcome {
  code: number | string;
  stdout: string;
  stderr: string;
}

export interface Child {
  process: ChildProcess;
  done: Promise<Outcome>;
  /** Resolves once stdout or stderr has held this, and rejects if the program ends first. */
  printed(text: string): Promise<void>;
}

/** A user's shell: nothing of the npm script or the vitest that runs this, and no key or policy. */
const shell = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_|VITEST|OPENAI_|STEPLIGHT_|NODE_ENV|FORCE_COLOR)/.test(name),
  ),
);

export function start(program: string, args: string[], options: SpawnOptions = {}): Child {
  const child = spawn(program, args, {
    ...options,
    env: { ...shell, ...options.env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  const said = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (chunk: string) => {
      said[name] += chunk;
      child.emit("said");
    });
  }
  const done = once(child, "close").then(([code, signal]) => ({ code: code ?? signal, ...said }));
  return {
    process: child,
    done,
    async printed(text) {
      while (!said.stdout.includes(text) && !said.stderr.includes(text)) {
        const outcome = await Promise.race([once(child, "said"), done]);
        if ("code" in outcome) throw new Error(`Never printed "${text}": ${JSON.stringify(outcome)}`);
      }
    },
  };
}
