// Each check stands alone, and imports the SDK only if it cannot do without.
import type { PolicyReport } from "../generated/recorder.js";
import { native } from "../native.js";
import { environment } from "../recorder/environment.js";
import { explainImportFailure, sdkProblem, sdkVersion } from "../sdk-version.js";
import { inert } from "../timeline.js";
import { type Command, EXIT, paint, parse, print, printJson } from "./command.js";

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
    const { FollowspotDriver } = await import("../driver.js");
    const driver = await FollowspotDriver.launch();
    try {
      await driver.screenshot({ tab_id: null });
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
      const { message } = explainImportFailure(error) as Error;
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
    const verdict = ok ? paint("green", "ok  ") : paint("red", "FAIL");
    print(`${verdict}  ${name.padEnd(9)}${inert(detail).replaceAll("\n", `\n${" ".repeat(15)}`)}`);
  }
  return healthy ? EXIT.ok : EXIT.failed;
};
