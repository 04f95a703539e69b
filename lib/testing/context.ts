// Follows a conversation, to tell a script's steps what the tools have answered.
import type { Response, ResponseCreateParams } from "openai/resources/responses/responses";
import type { ScriptContext, ToolOutput } from "../testing.js";
import { findRef, toolOutput } from "./calls.js";

interface Observer {
  /** Collects the request's new tool outputs. */
  request(request: ResponseCreateParams): ScriptContext;
  /** Notes the calls that later requests will answer. */
  response(response: Response): void;
}

/** Appends each tool output to `outputs` once, whether requests replay the history or continue from an id. */
export function scriptContext(outputs: ToolOutput[]): Observer {
  const unanswered = new Map<string, string>();

  function ref(label?: string | RegExp): string {
    for (const { text } of outputs.toReversed()) {
      const found = findRef(text, label);
      if (found) return found;
    }
    const newest = outputs.at(-1)?.text.slice(0, 2000) ?? "(none)";
    throw new Error(`No tool output has a ref${label ? ` for ${label}` : ""}. The newest output:\n${newest}`);
  }

  return {
    request(request) {
      for (const item of Array.isArray(request.input) ? request.input : []) {
        if (item.type !== "function_call_output" && item.type !== "computer_call_output") continue;
        const id = item.call_id ?? "";
        const name = unanswered.get(id);
        if (name === undefined) continue;
        unanswered.delete(id);
        if (item.type === "function_call_output") outputs.push(toolOutput(name, item));
        else outputs.push({ name, text: "", image: item.output.image_url ?? item.output.file_id });
      }
      return { request, outputs, text: outputs.at(-1)?.text ?? "", ref };
    },
    response({ output }) {
      for (const item of output) {
        if (item.type === "function_call") unanswered.set(item.call_id, item.name);
        if (item.type === "computer_call") unanswered.set(item.call_id, "computer");
      }
    },
  };
}
