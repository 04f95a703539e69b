import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** The command lines, by process id, of the live processes that have `text` in theirs. Not for Windows. */
export async function commandLines(text: string): Promise<Map<number, string>> {
  const { stdout } = await promisify(execFile)("ps", ["-Aww", "-o", "pid=,args="], { maxBuffer: Infinity });
  const lines = stdout.split("\n").filter((line) => line.includes(text));
  return new Map(lines.map((line) => [Number.parseInt(line), line]));
}
