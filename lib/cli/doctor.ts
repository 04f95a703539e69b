import { Driver } from "../core/driver.js";
import type { PolicyReport } from "../generated/recorder.js";
import { native } from "../core/native.js";
import { environment } from "../recorder/environment.js";
import { sdkProblem, sdkVersion } from "../core/sdk-version.js";
import { escapeControls } from "../recorder/timeline.js";
import { type Command, EXIT, color, parse, print, printJson } from "./command.js";

/** Each says what it found, or throws what is wrong. */
const CHECKS: Record<string, () => string | Promise<string>> = {
  binary: () =>
    `followspot ${native().version()}, ${process.platform} ${process.arch}, Node ${process.versions.node}`,

  sdk() {
    const version = sdkVersion();
    const problem = sdkProblem(version);
    if (problem) throw new Error(problem);
    return `openai ${version}`;
  },

  async browser() {
    const driver = await Driver.launch();
    try {
      await driver.call({ member: "screenshot", args: { tab_id: null } }, (result) => result);
    } finally {
      await driver.close();
    }
    return `${native().findBrowser()} starts and draws a page`;
  },

  policy() {
    const { sources, refusal }: PolicyReport = JSON.parse(native().policyInForce(environment()));
    const rules = sources.map(({ source, rules }) => `${source}: ${JSON.stringify(rules)}`);
    if (refusal) throw new Error([`Nothing would be recorded: ${refusal}`, ...rules].join("\n"));
    return rules.join("\n") || "none, so runs are recorded as their options say";
  },
};

export const command: Command = async (args) => {
  const { json } = parse(args, {}).values;
  const checks: { name: string; ok: boolean; detail: string }[] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    try {
      checks.push({ name, ok: true, detail: await check() });
    } catch (error) {
      const { message } = error as Error;
      const earlier = checks.find(({ detail }) => detail === message);
      checks.push({
        name,
        ok: false,
        detail: earlier ? `Not checked: it needs the ${earlier.name}.` : message,
      });
    }
  }

  const healthy = checks.every(({ ok }) => ok);
  if (json) printJson({ ok: healthy, checks });
  for (const { name, ok, detail } of json ? [] : checks) {
    const verdict = ok ? color("green", "ok  ") : color("red", "FAIL");
    print(`${verdict}  ${name.padEnd(9)}${escapeControls(detail).replaceAll("\n", `\n${" ".repeat(15)}`)}`);
  }
  return healthy ? EXIT.ok : EXIT.failed;
};
