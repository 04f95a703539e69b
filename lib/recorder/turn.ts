// A model turn, as the recorder notes it. The types are spelled out so that no SDK need be installed.
import type { Turn, TurnCall } from "../generated/recorder.js";

/** A response of the Responses API. */
export interface ModelResponse {
  output: readonly { type: string }[];
}

/** What `ResponsesToolRunner.iterate` yields. */
export interface ModelTurn<R extends ModelResponse = ModelResponse> {
  response: R;
  step: number;
  final: boolean;
  toolsExecuted: boolean;
}

/** The kinds of output that are noted. */
type OutputItem =
  | { type: "function_call"; call_id: string; name: string; arguments: string }
  | { type: "computer_call"; call_id: string; action?: { type: string }; actions?: { type: string }[] }
  | {
      type: "message";
      content: ({ type: "refusal"; refusal: string } | { type: "output_text"; text: string })[];
    }
  | { type: "reasoning"; summary: { text: string }[] };

function callsIn(item: OutputItem): TurnCall[] {
  if (item.type === "function_call") {
    return [{ id: item.call_id, name: item.name.replace(/^browser_/, ""), arguments: item.arguments }];
  }
  if (item.type !== "computer_call") return [];
  const actions = item.actions ?? (item.action ? [item.action] : []);
  return actions.map(({ type, ...rest }) => ({
    id: item.call_id,
    name: type,
    arguments: JSON.stringify(rest),
  }));
}

function messageIn(item: OutputItem): string[] {
  if (item.type !== "message") return [];
  return item.content.map((part) => (part.type === "refusal" ? part.refusal : part.text));
}

export function describeTurn({ response, step, final, toolsExecuted }: ModelTurn): Turn {
  const output = response.output as OutputItem[];
  const summaries = output.flatMap((item) => (item.type === "reasoning" ? item.summary : []));
  return {
    step,
    final,
    toolsExecuted,
    message: output.flatMap(messageIn).join(" "),
    reasoning: summaries.map((summary) => summary.text).join(" "),
    calls: output.flatMap(callsIn),
  };
}
