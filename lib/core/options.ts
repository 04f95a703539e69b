// A driver's options: the types that exist only in JavaScript, and how they cross to Rust, which checks them.
import type {
  Dialog,
  DriverSettings,
  ImageSettings,
  LaunchOptions as BrowserLaunch,
  NetworkOptions,
} from "../generated/browser.js";
import type { FieldHints } from "../generated/page.js";
import { type DownloadOptions, grantCallbacks, type UploadOptions, withOutcome } from "./grants.js";
import { logCallbacks, type LoggingOptions } from "./logging.js";
import { native } from "./native.js";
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
  /** The browser's debugging URL: `ws://`, `wss://` or `http://`. */
  cdpUrl: string;
}

/** Saves a download that a hosted service has stored, within `timeout` milliseconds. */
export type FetchDownload = (file: { id: string; path: string; timeout: number }) => Promise<void>;

/** The kind of a value that JSON would drop, empty, or turn into a string or null. */
export function lossyKind(value: unknown): string | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? undefined : "non-finite number";
  if (["function", "bigint", "symbol"].includes(typeof value)) return typeof value;
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return typeof value !== "object" || ["Object", "Array", "Null"].includes(tag) ? undefined : tag;
}

/**
 * JSON in which a value that JSON cannot hold is a placeholder, `{ "a function": null }`, that Rust
 * refuses by the option's name. `edit` sees each of the other values.
 */
export function encodeOptions(
  options: unknown,
  edit = (value: unknown, _parent: object): unknown => value,
): string {
  return JSON.stringify(options, function (this: Record<string, unknown>, key) {
    // The replacer's own argument has been through `toJSON`.
    const value = this[key] === Infinity ? Number.MAX_VALUE : this[key];
    const kind = lossyKind(value);
    return kind ? { [`a ${kind}`]: null } : edit(value, this);
  });
}

/** A lone surrogate would make the JSON unreadable to Rust. */
export const wellFormed = (value: unknown): unknown =>
  typeof value === "string" ? value.toWellFormed() : value;

/** The same as `encodeOptions` for a driver, whose tracer stays in JavaScript. */
export function encodeDriverOptions({ tracer, ...options }: DriverOptions, onBrowserbase: boolean): string {
  if (tracer !== undefined && typeof tracer?.startSpan !== "function") {
    throw new TypeError("tracer must be a Tracer, such as trace.getTracer(name) gives");
  }
  // A header that is undefined, as from an unset variable, would otherwise be left out unnoticed.
  const headers: object[] = Object.values(options.extraHeaders ?? {});
  return encodeOptions({ ...options, ...(onBrowserbase && { $browserbase: true }) }, (value, parent) =>
    headers.includes(parent) ? (value ?? null) : value,
  );
}

export function checkObject(options: unknown): void {
  if (typeof options !== "object" || options === null || Array.isArray(options)) {
    throw new TypeError("The options must be an object");
  }
}

/** Throws for an unknown key in an option that stays in JavaScript. */
export function checkNames(option: string, value: object, known: string[]): void {
  const name = Object.keys(value).find((key) => !known.includes(key));
  if (name !== undefined) throw new TypeError(native().unknownOption(`${option}.${name}`, known));
}

/** Calls the application by a callback's name. It never rejects: null stands for a callback that threw. */
export function callbacksOf(
  options: DriverOptions,
  fetchDownload?: FetchDownload,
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
    fetchDownload: withOutcome(async (file: Parameters<FetchDownload>[0]) => fetchDownload?.(file)),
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
