import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";

export const hasXvfb = !spawnSync("Xvfb", ["-help"]).error;

/** Starts an X server of its own, for a headed browser. */
export async function startDisplay() {
  const server = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [number] = await once(server.stdout, "data");
  return { name: `:${String(number).trim()}`, stop: () => server.kill() };
}
