// Hands the driver's records to the application. Rust has filtered them by level and redacted what is private.
import type { LogLevel } from "../generated/browser.js";

/** One entry of the log. */
export interface LogRecord {
  /** How much it matters. */
  level: Exclude<LogLevel, "off">;
  /** One line, with no secret, private value or typed text in it. */
  message: string;
  /** Such as `member`, `callId` and `durationMs`. */
  data: Record<string, unknown>;
  /** `page` for a line of `read_diagnostics`, which goes through `redact` but is not logged. */
  source: "driver" | "page";
  /** Milliseconds since the epoch. */
  timestamp: number;
}

/** What is logged, and where. */
export interface LoggingOptions {
  /** Defaults to `warn`. */
  level?: LogLevel;
  /** Gets each record. Without it, warnings and errors go to stderr. */
  onLog?: (record: LogRecord) => unknown;
  /** Returns the record, edited or not. Returning nothing, or throwing, drops it. */
  redact?: (record: LogRecord) => LogRecord | null | undefined;
}

type Entry = Pick<LogRecord, "level" | "message" | "data">;

export function logCallbacks(
  options: LoggingOptions | undefined,
): Record<string, (argument: never) => Promise<unknown>> {
  const edit = (entry: Entry, source: LogRecord["source"]): LogRecord | undefined => {
    const record = { ...entry, source, timestamp: Date.now() };
    try {
      const edited = options?.redact ? options.redact(record) : record;
      return typeof edited?.message === "string" ? edited : undefined;
    } catch {
      return undefined;
    }
  };
  return {
    async log(entry: Entry) {
      const record = edit(entry, "driver");
      if (!record) return;
      if (options?.onLog) await options.onLog(record);
      else if (record.level === "warn" || record.level === "error") {
        process.stderr.write(`followspot: ${record.message}\n`);
      }
    },
    redactLines: async (lines: string[]) =>
      lines.flatMap((message) => edit({ level: "info", message, data: {} }, "page")?.message ?? []),
  };
}
