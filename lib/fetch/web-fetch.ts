// `webFetch`: hands a fetch to Rust, and shapes whatever happens into a result.
import { Driver } from "../core/driver.js";
import { callNative, fromNative } from "../core/errors.js";
import type { FetchedPage, FetchSettings } from "../generated/fetch.js";
import { native } from "../core/native.js";
import { checkObject, encodeOptions, wellFormed } from "../core/options.js";
import { fetchScripts } from "../core/page-scripts.js";

/** What a model may choose. */
export interface WebFetchParams {
  /** An http or https URL. With no scheme, `https` is assumed. */
  url: string;
  /** A CSS selector. The content is then the text of what it matches, in every frame and shadow root. */
  selector?: string | null;
  /** With `false`, the content is the whole page's text, and `links` and `images` are listed. */
  extractText?: boolean | null;
}

/** What the application decides. */
export interface FetchOptions extends FetchSettings {
  /** Ends the fetch, with a failure as its result. */
  signal?: AbortSignal;
  /** Fetches in this driver's browser, with its cookies, headers and proxy. Its domain lists hold too. */
  driver?: Driver;
}

/** A page's content. */
export interface WebFetchSuccess extends FetchedPage {
  /** Never set. It tells a success from a failure. */
  error?: undefined;
  /** When the fetch ended, in ISO 8601. */
  timestamp: string;
  /** With `ai.schema`, what the model filled in. */
  data?: unknown;
}

/** Why there is no content. */
export interface WebFetchFailure {
  /** Tells a failure from a success. */
  error: true;
  /** The kind of failure. */
  message:
    | "Invalid URL format"
    | "Unable to resolve domain"
    | "Connection refused"
    | "Timeout while loading page"
    | "Failed to navigate to page"
    | "Failed to extract content from page";
  /** The cause. */
  details: string;
  /** When the fetch ended, in ISO 8601. */
  timestamp: string;
  /** The tool that failed. */
  toolName: "web-fetch";
  /** The URL that was asked for. */
  url: string;
}

/** What {@link webFetch} resolves to. */
export type WebFetchResult = WebFetchSuccess | WebFetchFailure;

type Problem = Pick<WebFetchFailure, "message" | "details">;

/** Checks the options that stay in JavaScript, and encodes the rest for Rust. */
function encodeSettings(options: FetchOptions): string {
  checkObject(options);
  const { signal, driver, ...settings } = options;
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function") {
    throw new TypeError("signal must be an AbortSignal");
  }
  if (driver !== undefined && !(driver instanceof Driver)) {
    throw new TypeError("driver must be a FollowspotDriver");
  }
  return encodeOptions(settings);
}

/** Throws a `TypeError` that names a wrong option. */
export function checkOptions(options: FetchOptions): void {
  try {
    native().checkFetchSettings(encodeSettings(options));
  } catch (error) {
    throw fromNative(error);
  }
}

export function failure(params: WebFetchParams, { message, details }: Problem): WebFetchFailure {
  const url = typeof params?.url === "string" ? params.url : "";
  return { error: true, message, details, timestamp: new Date().toISOString(), toolName: "web-fetch", url };
}

/** A failure's `details`, for an error that was thrown. */
export function detailsOf(error: unknown, signal: AbortSignal | undefined): string {
  if (signal?.aborted) return "the fetch was aborted";
  return error instanceof Error ? error.message : "an unknown error";
}

/** Loads a page in a browser and returns its content. It never throws: a failure is a result. */
export async function webFetch(params: WebFetchParams, options: FetchOptions = {}): Promise<WebFetchResult> {
  try {
    const settings = encodeSettings(options);
    const { url, selector, extractText } = params ?? {};
    const encoded = encodeOptions({ url, selector, extractText }, wellFormed);
    const result = await callNative(
      (cancel) => native().webFetch(encoded, settings, fetchScripts, options.driver?.handle, cancel),
      options.signal,
    );
    const page = JSON.parse(result) as FetchedPage | Problem;
    return "message" in page ? failure(params, page) : { ...page, timestamp: new Date().toISOString() };
  } catch (error) {
    return failure(params, {
      message: "Failed to navigate to page",
      details: detailsOf(error, options?.signal),
    });
  }
}
