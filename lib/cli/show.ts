import { basename, dirname, resolve } from "node:path";
import { readRun } from "../recorder/stored.js";
import { oneLine, stepLines, viewCommands } from "../recorder/timeline.js";
import { type Command, EXIT, color, parse, print, printJson, text } from "./command.js";

export const command: Command = async (args) => {
  const { values, positionals } = parse(args, { dir: text }, 1);
  const [named] = positionals;
  const folder = named && /[./\\]/.test(named) ? resolve(named) : undefined;
  const run = await readRun(
    folder ? { dir: dirname(folder), id: basename(folder) } : { dir: values.dir, id: named },
  );
  if (values.json) {
    printJson(run);
    return EXIT.ok;
  }

  const flags = run.steps.flatMap((step) => step.flags).length;
  const flagged = run.meta.analyzed === false ? "not analyzed, so no flags yet" : `flags: ${flags}`;
  const status = color(run.status === "failed" ? "red" : "green", run.status);
  print(color("bold", oneLine(run.task)));
  print(`${oneLine(run.id)}, ${status}, steps: ${run.steps.length}, ${flagged}\n`);
  for (const step of run.steps) print(stepLines(step, run.startedAt, color));
  print(`\nFor snapshots, diffs and reports: ${viewCommands(run.id, run.dir).view}`);
  return EXIT.ok;
};
