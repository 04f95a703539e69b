// Checks the installed OpenAI SDK without importing it, so that a missing or old one can be explained.
import { runtimeRequire } from "./native.js";

/** The version of the `openai` package that followspot would import, if there is one. */
export function sdkVersion(): string | undefined {
  try {
    return runtimeRequire()("openai/version").VERSION;
  } catch {
    return undefined;
  }
}

/** Why followspot cannot work with this version, and the fix; or nothing if it can. */
export function sdkProblem(version: string | undefined): string | undefined {
  const [major = 0, minor = 0] = (version ?? "").split(".").map(Number);
  if (major === 7 && minor >= 33) return undefined;
  const found = version ? `openai ${version} is installed` : "openai is not installed";
  return (
    `followspot needs openai 7.33.0 or a later 7.x for its browser toolset, but ${found}. ` +
    "Run `npm install openai@7`. Keep the @7: without it, npm on Node 20 picks 6.x."
  );
}

/** The error to throw when importing followspot's modules failed. */
export function explainImportFailure(error: unknown): unknown {
  const problem =
    error instanceof Error && /openai|\.\/helpers\//.test(error.message) && sdkProblem(sdkVersion());
  return problem ? new Error(problem, { cause: error }) : error;
}
