// A launched browser's own processes, from Linux's /proc.
import { readdirSync, readFileSync } from "node:fs";

/** Empty for a process that has gone. */
export function procFile(pid: number, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
}

/** The living descendants of a process, oldest first. */
export function descendants(root: number | undefined): number[] {
  const all = readdirSync("/proc")
    .map(Number)
    .filter(Boolean)
    .map((pid) => ({
      pid,
      fields: procFile(pid, "stat")
        .replace(/^.*\) /s, "")
        .split(" "),
    }))
    .filter(({ fields }) => fields[0] !== "Z")
    .toSorted((a, b) => Number(a.fields[19]) - Number(b.fields[19]));
  const family = new Set([root]);
  for (const parent of family)
    for (const { pid, fields } of all) if (Number(fields[1]) === parent) family.add(pid);
  return all.map(({ pid }) => pid).filter((pid) => pid !== root && family.has(pid));
}

/** Kills the renderers of a browser that this process launched, or those of them that `choose` picks. */
export function killRenderers(browser: number | undefined, choose = (all: number[]) => all): number {
  const chosen = choose(
    descendants(browser).filter((pid) => procFile(pid, "cmdline").includes("--type=renderer")),
  );
  for (const pid of chosen) {
    try {
      process.kill(pid, "SIGKILL");
    } catch {
      // It has already exited.
    }
  }
  return chosen.length;
}
