// Replays a finished response as the server-sent events that would have built it.
import type { Response as ModelResponse, ResponseOutputItem } from "openai/resources/responses/responses";

type Event = [type: string, fields: object];

function* deltas(type: string, at: object, text: string): Generator<Event> {
  for (const delta of text.split(/(?<= )/)) yield [`${type}.delta`, { ...at, delta }];
}

function* itemEvents(item: ResponseOutputItem, output_index: number): Generator<Event> {
  const added = (empty: object): Event => [
    "output_item.added",
    { output_index, item: { ...item, ...empty } },
  ];
  const at = { item_id: item.id, output_index };
  if (item.type === "message") {
    yield added({ status: "in_progress", content: [] });
    for (const [content_index, part] of item.content.entries()) {
      if (part.type !== "output_text") continue;
      const where = { ...at, content_index };
      yield ["content_part.added", { ...where, part: { ...part, text: "" } }];
      yield* deltas("output_text", { ...where, logprobs: [] }, part.text);
      yield ["output_text.done", { ...where, logprobs: [], text: part.text }];
      yield ["content_part.done", { ...where, part }];
    }
  } else if (item.type === "reasoning") {
    yield added({ summary: [] });
    for (const [summary_index, part] of item.summary.entries()) {
      const where = { ...at, summary_index };
      yield ["reasoning_summary_part.added", { ...where, part: { ...part, text: "" } }];
      yield* deltas("reasoning_summary_text", where, part.text);
      yield ["reasoning_summary_text.done", { ...where, text: part.text }];
      yield ["reasoning_summary_part.done", { ...where, part }];
    }
  } else if (item.type === "function_call") {
    yield added({ status: "in_progress", arguments: "" });
    yield* deltas("function_call_arguments", at, item.arguments);
    yield ["function_call_arguments.done", { ...at, name: item.name, arguments: item.arguments }];
  } else {
    yield added({ status: "in_progress" });
  }
  yield ["output_item.done", { output_index, item }];
}

/** The HTTP answer to a request with `stream: true`. */
export function eventStream(response: ModelResponse): Response {
  const started = { response: { ...response, status: "in_progress", output: [] } };
  const events: Event[] = [
    ["created", started],
    ["in_progress", started],
    ...response.output.flatMap((item, index) => [...itemEvents(item, index)]),
    ["completed", { response }],
  ];
  const body = events.map(([name, fields], sequence_number) => {
    const type = `response.${name}`;
    return `event: ${type}\ndata: ${JSON.stringify({ type, sequence_number, ...fields })}\n\n`;
  });
  return new Response(body.join(""), { headers: { "content-type": "text/event-stream" } });
}
