// A driver's options: the types that exist only in JavaScript, and how they cross to Rust, which checks them.
import type {
  Dialog,
  DriverSettings,
  ImageSettings,
  LaunchOptions as BrowserLaunch,
  NetworkOptions,
} from "./generated/browser.js";
import type { FieldHints } from "./generated/page.js";
import { type DownloadOptions, grantCallbacks, type UploadOptions } from "./grants.js";
import { logCallbacks, type LoggingOptions } from "./logging.js";
import type { TracerLike } from "./tracing.js";

/** Answers a dialog: `true` accepts, a string accepts a prompt with that text, and anything else dismisses. */
export type DialogHandler = (
  dialog: Dialog,
) => boolean | string | undefined | Promise<boolean | string | undefined>;

/** Which fields are private. */
export interface PrivacyOptions {
  /**
   * Return `true` to withhold a field's value; throwing withholds it too. It is asked once for each
   * distinct field. Passwords, cards and one-time codes are withheld whatever it says.
   */
  hideValues?: (field: FieldHints) => boolean | Promise<boolean>;
}

/** How captures are encoded and handed to the model. */
export interface ScreenshotOptions extends ImageSettings {
  /** Stores an image and returns its OpenAI file id, which the model then gets in place of the bytes. */
  upload?: (bytes: Uint8Array, mimeType: string) => string | Promise<string>;
  /** Called on close, once for each id that `upload` returned. */
  release?: (fileId: string) => unknown;
}

/** The options that every way to get a driver takes. */
export interface DriverOptions extends NetworkOptions, DriverSettings {
  /** How to answer alerts, confirms and prompts. Defaults to `"dismiss"`. `beforeunload` is always accepted. */
  dialogs?: "dismiss" | "accept" | DialogHandler;
  /** Which further fields are private. */
  privacy?: PrivacyOptions;
  /** How captures are encoded and handed to the model. */
  screenshot?: ScreenshotOptions;
  /** What `upload_file` may send. Without it, every upload is refused. */
  uploads?: UploadOptions;
  /** What `download_file` may hand over. Without it, pages cannot download. */
  downloads?: DownloadOptions;
  /** What is logged, and where. By default, warnings and errors go to stderr. */
  logging?: LoggingOptions;
  /** A tracer from `@opentelemetry/api`. Each call then makes one span, `browser.<member>`. */
  tracer?: TracerLike;
}

/** The options of `FollowspotDriver.launch`. */
export interface LaunchOptions extends DriverOptions, BrowserLaunch {}

/** The options of `FollowspotDriver.connect`. */
export interface ConnectOptions extends DriverOptions {
  /** The browser's debugging address: `ws://`, `wss://` or `http://`. */
  cdpUrl: string;
}

/** What JSON would drop or turn to null is spelled out, so that Rust can name the option. */
function spell(_: string, value: unknown): unknown {
  if (typeof value === "function") return "a function";
  if (value === Infinity) return Number.MAX_VALUE;
  const lossy =
    typeof value === "bigint" || typeof value === "symbol" || value instanceof Map || value instanceof Set;
  return lossy || (typeof value === "number" && !Number.isFinite(value)) ? String(value) : value;
}

export function encodeOptions(options: unknown): string {
  return JSON.stringify(options, spell);
}

/** The same for a driver, whose tracer stays in JavaScript. */
export function encodeDriverOptions({ tracer, ...options }: DriverOptions): string {
  if (tracer !== undefined && typeof tracer?.startSpan !== "function") {
    throw new TypeError("tracer must be a Tracer, such as trace.getTracer(name) gives");
  }
  return encodeOptions(options);
}

/** Calls the application by a callback's name. It never rejects: null stands for a callback that threw. */
export function callbacksOf(
  options: DriverOptions,
): (name: string, argument: string) => Promise<string | null> {
  const { dialogs, privacy } = options;
  const hides = async (field: FieldHints): Promise<boolean> => {
    try {
      return Boolean(await privacy?.hideValues?.(field));
    } catch {
      return true;
    }
  };
  const callbacks: Record<string, (argument: never) => Promise<unknown>> = {
    async dialog(dialog: Dialog) {
      const answer = typeof dialogs === "function" ? await dialogs(dialog) : false;
      if (typeof answer === "string") return Buffer.from(answer).toString();
      return answer === true ? dialog.defaultValue : null;
    },
    hideValues: (fields: FieldHints[]) => Promise.all(fields.map(hides)),
    ...grantCallbacks(options.uploads, options.downloads),
    ...logCallbacks(options.logging),
  };
  return async (name, argument) => {
    try {
      return JSON.stringify((await callbacks[name]?.(JSON.parse(argument) as never)) ?? null);
    } catch {
      return null;
    }
  };
}
