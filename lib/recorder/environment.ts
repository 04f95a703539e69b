// The environment that the recorder is given, and how values are encoded for it.
import type { Environment } from "../generated/recorder.js";
import { encodeOptions, wellFormed } from "../core/options.js";

/** JSON without lone surrogates, which Rust cannot hold. */
export function encode(value: unknown): string {
  return encodeOptions(value, wellFormed);
}

/** This thread's working folder, `STEPLIGHT_` variables and local time, as JSON. */
export function environment(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const names = Object.keys(process.env).filter((name) => name.startsWith("STEPLIGHT_"));
  return encode({
    cwd: process.cwd(),
    variables: Object.fromEntries(names.map((name) => [name, process.env[name]])),
    localTime: local.slice(0, 19).replaceAll(/[-:]/g, "").replace("T", "-"),
  } satisfies Environment);
}
