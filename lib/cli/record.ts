import type { Step } from "../generated/recorder.js";
import { record } from "../recorder/record.js";
import { stepLines, viewCommands } from "../recorder/timeline.js";
import { choice, type Command, EXIT, color, parse, print, printJson, text, UsageError } from "./command.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const command: Command = async (args) => {
  const { values } = parse(args, { "cdp-url": text, task: text, dir: text, capture: text });
  const { "cdp-url": cdpUrl, task, dir, json } = values;
  if (!cdpUrl || !task) throw new UsageError("record needs --cdp-url and --task");
  const captureLevel = choice("capture", values.capture, ["minimal", "standard", "full"] as const);

  const startedAt = Date.now();
  const onStep = (step: Step): void => (json ? printJson(step) : print(stepLines(step, startedAt, color)));
  const run = await record({ cdpUrl }, { task, dir, captureLevel, onStep });
  if (!run.recording) {
    await run.end();
    throw new Error("Nothing can be recorded, for the reason above. `followspot doctor` shows the policy.");
  }

  // The listeners stay: under npx one Ctrl-C arrives twice, and the second must not cut the run's end short.
  const stopped = new Promise((resolve) => SIGNALS.forEach((signal) => process.on(signal, resolve)));
  console.error(`Recording to ${run.dir}. Press Ctrl-C to stop.`);
  await Promise.race([stopped, run.disconnected()]);
  await run.end();

  const { show, view } = viewCommands(run.id, run.dir);
  if (json) printJson({ id: run.id, dir: run.dir, recording: run.recording, flags: run.flags });
  else print(`\nRecorded ${run.id}, flags: ${run.flags.length}\n  ${show}\n  ${view}`);
  return run.recording ? EXIT.ok : EXIT.failed;
};
