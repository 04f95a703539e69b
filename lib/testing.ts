import OpenAI from "openai";
import type { BrowserArguments, BrowserMember, BrowserState } from "openai/helpers/browser";
import type { ComputerAction, ResponseCreateParams } from "openai/resources/responses/responses";
import { scriptContext } from "./testing/context.js";
import { respond } from "./testing/response.js";
import { eventStream } from "./testing/stream.js";

/**
 * A call of one browser member, such as `{ click: { target: "e12" } }`. Arguments that may be null can be
 * left out, and so can `filter`, which is then `"all"`.
 */
export type ScriptedBrowserCall = {
  [M in BrowserMember]: { [K in M]: Partial<BrowserArguments<M>> };
}[BrowserMember];

/** One thing that the model says or does. A string is a message; a turn with no call in it ends the run. */
export type ScriptedItem =
  | string
  | ScriptedBrowserCall
  | { /** The name of a function tool. */ call: string; arguments?: Record<string, unknown> }
  | { /** The actions of one computer call. */ computer: ComputerAction[] }
  | { /** A reasoning summary. */ reasoning: string };

/** What the model answers to one request. */
export type ScriptedTurn = ScriptedItem | ScriptedItem[];

/** A turn, or a function that works one out from what the tools have answered so far. */
export type ScriptedStep = ScriptedTurn | ((context: ScriptContext) => ScriptedTurn | Promise<ScriptedTurn>);

/** What a tool answered to one call. */
export interface ToolOutput {
  /** The function's name, such as `browser_click`, or `computer`. */
  name: string;
  /** A browser member's result or error as text, or any other function's whole output. */
  text: string;
  /** The image in the answer, as a data URL or a file id. */
  image?: string;
  /** Whether a browser member succeeded. */
  ok?: boolean;
  /** A browser member's result. */
  result?: unknown;
  /** Why a browser member failed. */
  error?: string;
  /** The browser's tabs after the call. */
  state?: BrowserState;
}

/** What a step that is a function can see. */
export interface ScriptContext {
  /** The request being answered. */
  request: ResponseCreateParams;
  /** Every tool output so far, oldest first. */
  outputs: ToolOutput[];
  /** The text of the newest tool output, or `""` before the first. */
  text: string;
  /**
   * A ref, such as `e12`, from the newest output that has one. With `label`, it is the ref that goes with
   * that text; without, the first, which after `find` is the best match. Throws if there is none.
   */
  ref(label?: string | RegExp): string;
}

/** A real `OpenAI` client whose Responses API answers from a script. */
export interface ScriptedModel extends OpenAI {
  /** The body of each request so far. */
  readonly requests: ResponseCreateParams[];
  /** Every tool output that the model has been sent, oldest first. */
  readonly outputs: ToolOutput[];
  /** What a step threw, or that the script ran out. The SDK's runner keeps such causes to itself. */
  readonly error: Error | undefined;
}

/**
 * Makes an `OpenAI` client that needs no key and no network: each request to the Responses API, streamed or
 * not, is answered by the next step.
 *
 * @example
 * const model = scriptedModel([
 *   { navigate: { url: "http://localhost:3000" } },
 *   { find: { query: "Sign up" } },
 *   ({ ref }) => ({ click: { target: ref() } }),
 *   "Signed up.",
 * ]);
 */
export function scriptedModel(steps: readonly ScriptedStep[]): ScriptedModel {
  if (!Array.isArray(steps)) throw new TypeError("scriptedModel takes an array of steps.");
  const requests: ResponseCreateParams[] = [];
  const outputs: ToolOutput[] = [];
  const observe = scriptContext(outputs);

  async function answer(url: string, body: unknown): Promise<Response> {
    if (!url.endsWith("/responses")) throw new Error(`Only responses.create is scripted, not ${url}.`);
    const request: ResponseCreateParams = JSON.parse(String(body));
    const number = requests.push(request);
    const context = observe.request(request);
    const step: ScriptedStep | undefined = steps[number - 1];
    if (step === undefined) throw new Error("The script has no step left. End it with a message.");
    const response = respond(typeof step === "function" ? await step(context) : step, request);
    observe.response(response);
    return request.stream ? eventStream(response) : Response.json(response);
  }

  function refuse(thrown: unknown): Response {
    model.error = thrown instanceof Error ? thrown : new Error(String(thrown));
    const message = `scriptedModel, step ${requests.length}: ${model.error.message}`;
    console.error(message);
    return Response.json({ error: { message, type: "invalid_request_error" } }, { status: 400 });
  }

  const client = new OpenAI({
    apiKey: "scripted",
    baseURL: "http://scripted.invalid/v1",
    maxRetries: 0,
    fetch: (url, init) => answer(String(url), init?.body).catch(refuse),
  });
  const model = Object.assign(client, { requests, outputs, error: undefined as Error | undefined });
  return model;
}
