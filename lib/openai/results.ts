// Turns what Rust returns or throws into the SDK's results and errors.
import { BrowserError, type BrowserResult } from "openai/helpers/browser";
import { DriverError } from "../core/errors.js";
import type { Images } from "./images.js";
import type { DriverMember } from "./members.js";

/** The members whose result is JSON. */
const STRUCTURED: readonly DriverMember[] = [
  "read_page_scoped",
  "read_diagnostics",
  "upload_file",
  "download_file",
];

export function toSdkResult(
  member: DriverMember,
  text: string,
  images: Images,
  signal: AbortSignal | undefined,
): BrowserResult<DriverMember> | Promise<BrowserResult<DriverMember>> {
  if (member === "screenshot" || member === "zoom") return images.content(member, text, signal);
  return STRUCTURED.includes(member) ? JSON.parse(text) : text;
}

/** The SDK shows the model an error's message only if it is the SDK's own `BrowserError`. */
export function throwSdkError(error: unknown): never {
  throw error instanceof DriverError ? new BrowserError(error.message) : error;
}
