// Turns what Rust returns or throws into the SDK's results and errors.
import { BrowserError, type BrowserResult, type BrowserState } from "openai/helpers/browser";
import { DriverError } from "../core/errors.js";
import type { Data, Report } from "../generated/state.js";
import type { Images } from "./images.js";
import type { DriverMember } from "./members.js";

/** The members whose result is JSON. */
const STRUCTURED: readonly DriverMember[] = [
  "read_page_scoped",
  "read_diagnostics",
  "upload_file",
  "download_file",
];

function envelope(data: Data): BrowserResult<DriverMember> {
  switch (data.kind) {
    case "section":
    case "diagnostics": {
      const omitted: ("report_limit" | "target_limit")[] = data.truncated ? ["report_limit"] : [];
      const read = { version: 1 as const, text: data.text, elements: [], omitted };
      if (data.kind === "diagnostics") return read;
      if (data.moreScopes) omitted.push("target_limit");
      return { ...read, scopes: data.scopes };
    }
    case "fileCompleted":
      return { version: 1, status: "completed", effect: "completed", cleanup: "completed" };
    case "fileRefused":
      return { version: 1, status: "refused", effect: "none", cleanup: "not_started" };
    case "fileUnknown":
      return {
        version: 1,
        status: "unknown",
        effect: "unknown",
        cleanup: data.cleared ? "completed" : "pending",
      };
  }
}

export function toSdkState({ tabs, title_truncated, log: { sequence, changes } }: Report): BrowserState {
  const dropped_changes = sequence - changes.length;
  return { tabs, observation: { version: 1, sequence, dropped_changes, title_truncated, changes } };
}

export function toSdkResult(
  member: DriverMember,
  text: string,
  images: Images,
  signal: AbortSignal | undefined,
): BrowserResult<DriverMember> | Promise<BrowserResult<DriverMember>> {
  if (member === "screenshot" || member === "zoom") return images.content(member, text, signal);
  return STRUCTURED.includes(member) ? envelope(JSON.parse(text)) : text;
}

/** The SDK shows the model an error's message only if it is the SDK's own `BrowserError`. */
export function throwSdkError(error: unknown): never {
  throw error instanceof DriverError ? new BrowserError(error.message) : error;
}
