import type { Environment } from "../generated/recorder.js";

/** This thread's working folder, `STEPLIGHT_` variables and local time, as JSON. */
export function environment(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  return JSON.stringify({
    cwd: process.cwd(),
    variables: Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith("STEPLIGHT_"))),
    localTime: local.slice(0, 19).replaceAll(/[-:]/g, "").replace("T", "-"),
  } satisfies Environment);
}
