// `webFetch`: hands a fetch to Rust, and shapes whatever happens into a result.
import pageScript from "followspot:page-script";
import { FollowspotDriver } from "../driver.js";
import { callNative, fromNative } from "../errors.js";
import type { FetchedPage, FetchSettings } from "../generated/fetch.js";
import { native } from "../native.js";
import { checkNames, encodeOptions, wellFormed } from "../options.js";
import { askModel, problemWith, type WebFetchAi } from "./ai.js";

/** What a model may choose. */
export interface WebFetchParams {
  /** An http or https address. With no scheme, `https` is assumed. */
  url: string;
  /** A CSS selector. The content is then the text of what it matches, in every frame and shadow root. */
  selector?: string | null;
  /** With `false`, the content is the whole page's text, and `links` and `images` are listed. */
  extractText?: boolean | null;
}

/** What the application decides. */
export interface WebFetchOptions extends FetchSettings {
  /** Ends the fetch, with a failure as its result. */
  signal?: AbortSignal;
  /** Fetches in this driver's browser, with its cookies, headers and proxy. Its domain lists hold too. */
  driver?: FollowspotDriver;
  /** Has a model write `summary`, or fill a schema as `data`. */
  ai?: WebFetchAi;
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
  /** The address that was asked for. */
  url: string;
}

/** What {@link webFetch} resolves to. */
export type WebFetchResult = WebFetchSuccess | WebFetchFailure;

type Problem = Pick<WebFetchFailure, "message" | "details">;

/** Checks the options that stay in JavaScript, and encodes the rest for Rust. */
function settingsOf(options: WebFetchOptions): string {
  if (typeof options !== "object" || options === null) throw new TypeError("The options must be an object");
  const { signal, driver, ai, ...settings } = options;
  if (signal !== undefined && typeof signal?.throwIfAborted !== "function") {
    throw new TypeError("signal must be an AbortSignal");
  }
  if (driver !== undefined && !(driver instanceof FollowspotDriver)) {
    throw new TypeError("driver must be a FollowspotDriver");
  }
  if (ai && typeof ai === "object") checkNames("ai", ai, ["client", "model", "instruction", "schema"]);
  const problem = ai === undefined ? undefined : problemWith(ai);
  if (problem) throw new TypeError(problem);
  return encodeOptions(settings);
}

/** Throws a `TypeError` that names a wrong option. */
export function checkOptions(options: WebFetchOptions): void {
  try {
    native().checkFetchSettings(settingsOf(options));
  } catch (error) {
    throw fromNative(error);
  }
}

function encodeParams(params: WebFetchParams | undefined): string {
  const values = { url: params?.url, selector: params?.selector, extractText: params?.extractText };
  return encodeOptions(values, wellFormed);
}

/**
 * Loads a page in a browser, waits for its content to settle, and returns that as text. It never throws:
 * a failure is a result with `error: true`. Loopback, private and link-local addresses are refused unless
 * the options admit them.
 *
 * @example
 * const page = await webFetch({ url: "https://example.com" }, { format: "markdown" });
 * console.log(page.error ? page.details : page.content);
 */
export async function webFetch(
  params: WebFetchParams,
  options: WebFetchOptions = {},
): Promise<WebFetchResult> {
  const fail = ({ message, details }: Problem): WebFetchFailure => {
    const url = typeof params?.url === "string" ? params.url : "";
    return { error: true, message, details, timestamp: new Date().toISOString(), toolName: "web-fetch", url };
  };
  let message: Problem["message"] = "Failed to navigate to page";
  try {
    const settings = settingsOf(options);
    const { driver, signal, ai } = options;
    const answer = await callNative(
      (cancel) => native().webFetch(encodeParams(params), settings, pageScript, driver?.handle, cancel),
      signal,
    );
    const page = JSON.parse(answer) as FetchedPage | Problem;
    if ("message" in page) return fail(page);
    message = "Failed to extract content from page";
    return { ...page, ...(ai && (await askModel(ai, page, signal))), timestamp: new Date().toISOString() };
  } catch (error) {
    const cause = error instanceof Error ? error.message : "an unknown error";
    return fail({ message, details: options?.signal?.aborted ? "the fetch was aborted" : cause });
  }
}
