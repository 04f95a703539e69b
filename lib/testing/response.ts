// Turns a scripted turn into what the Responses API would send.
import type {
  Response,
  ResponseCreateParams,
  ResponseOutputItem,
  Tool,
} from "openai/resources/responses/responses";
import type { ScriptedItem, ScriptedTurn } from "../testing.js";
import { functionCall, newId } from "./calls.js";

function outputItem(item: ScriptedItem, tools: readonly Tool[]): ResponseOutputItem {
  if (typeof item === "string") {
    const content = [{ type: "output_text" as const, text: item, annotations: [], logprobs: [] }];
    return { type: "message", id: newId("msg"), role: "assistant", status: "completed", content };
  }
  const [first, ...others] = Object.entries(item ?? {});
  if (first && "call" in item) return functionCall(item.call, item.arguments ?? {}, tools);
  if (!first || others.length > 0) {
    throw new TypeError(`An item is a string or an object with one key, not ${JSON.stringify(item)}.`);
  }
  if ("reasoning" in item) {
    const summary = [{ type: "summary_text" as const, text: item.reasoning }];
    return { type: "reasoning", id: newId("rs"), summary, encrypted_content: "scripted" };
  }
  if ("computer" in item) {
    return {
      type: "computer_call",
      id: newId("cu"),
      call_id: newId("call"),
      status: "completed",
      actions: item.computer,
      pending_safety_checks: [],
    };
  }
  return functionCall(`browser_${first[0]}`, first[1], tools);
}

/** A completed response. It has no `usage`, since no tokens were counted. */
export function respond(turn: ScriptedTurn, request: ResponseCreateParams): Response {
  const tools = request.tools ?? [];
  // The SDK adds `output_text` on arrival.
  return {
    object: "response",
    id: newId("resp"),
    created_at: Math.floor(Date.now() / 1000),
    status: "completed",
    model: request.model ?? "scripted",
    output: [turn].flat().map((item) => outputItem(item, tools)),
    tools,
    tool_choice: request.tool_choice ?? "auto",
    parallel_tool_calls: request.parallel_tool_calls ?? true,
    instructions: request.instructions ?? null,
    metadata: request.metadata ?? null,
    temperature: request.temperature ?? null,
    top_p: request.top_p ?? null,
    error: null,
    incomplete_details: null,
  } as Response;
}
