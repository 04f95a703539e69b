// A model turn, as the recorder notes it.
import type { ResponsesRunnerTurn } from "openai/helpers/responses-tool-runner";
import type { ResponseOutputItem } from "openai/resources/responses/responses";
import type { Turn, TurnCall } from "../generated/recorder.js";

function callsIn(item: ResponseOutputItem): TurnCall[] {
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

function messageIn(item: ResponseOutputItem): string[] {
  if (item.type !== "message") return [];
  return item.content.map((part) => (part.type === "refusal" ? part.refusal : part.text));
}

export function describeTurn({ response, step, final, toolsExecuted }: ResponsesRunnerTurn): Turn {
  const summaries = response.output.flatMap((item) => (item.type === "reasoning" ? item.summary : []));
  return {
    step,
    final,
    toolsExecuted,
    message: response.output.flatMap(messageIn).join(" "),
    reasoning: summaries.map((summary) => summary.text).join(" "),
    calls: response.output.flatMap(callsIn),
  };
}
