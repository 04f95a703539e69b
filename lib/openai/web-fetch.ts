// Web fetch with the `ai` option, and as a function of the SDK's runner.
import type { RunnerFunction } from "openai/helpers/responses-tool-runner";
import { checkObject } from "../core/options.js";
import { webFetchToolDefinition } from "../fetch/tool.js";
import { checkOptions, detailsOf, failure, webFetch as fetchPage } from "../fetch/web-fetch.js";
import type { FetchOptions, WebFetchFailure, WebFetchParams, WebFetchResult } from "../fetch/web-fetch.js";
import { askModel, checkAi, type WebFetchAi } from "./summarize.js";

/** What the application decides. */
export interface WebFetchOptions extends FetchOptions {
  /** Has a model write `summary`, or fill a schema as `data`. */
  ai?: WebFetchAi;
}

/** Checks `ai`, and returns the other options. */
function withoutAi(options: WebFetchOptions): FetchOptions {
  checkObject(options);
  const { ai, ...rest } = options;
  if (ai !== undefined) checkAi(ai);
  return rest;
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
  let message: WebFetchFailure["message"] = "Failed to navigate to page";
  try {
    const page = await fetchPage(params, withoutAi(options));
    if (page.error || !options.ai) return page;
    message = "Failed to extract content from page";
    const answer = await askModel(options.ai, page, options.signal);
    return { ...page, ...answer, timestamp: new Date().toISOString() };
  } catch (error) {
    return failure(params, { message, details: detailsOf(error, options?.signal) });
  }
}

/**
 * Web fetch as a function of `ResponsesToolRunner`. The model chooses `url`, `selector` and `extractText`,
 * and nothing else. A failure goes to the model as its result, and the run goes on.
 *
 * @throws TypeError if an option is wrong.
 * @example
 * new ResponsesToolRunner({ functions: [createWebFetchFunction({ format: "markdown" })] });
 */
export function createWebFetchFunction(options: WebFetchOptions = {}): RunnerFunction {
  checkOptions(withoutAi(options));
  const { name, description, parameters } = webFetchToolDefinition;
  return {
    tool: { type: "function", name, description, parameters: structuredClone(parameters), strict: false },
    // A driver's cookies may depend on the calls before.
    independent: options.driver === undefined,
    async execute(args, call) {
      const signals = [options.signal, call?.signal].filter((signal) => signal !== undefined);
      const params = args as unknown as WebFetchParams;
      return JSON.stringify(await webFetch(params, { ...options, signal: AbortSignal.any(signals) }));
    },
  };
}
