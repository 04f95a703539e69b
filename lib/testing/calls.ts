// Function calls as a model writes them, and their outputs as it reads them.
import { randomUUID } from "node:crypto";
import type { ResponseFunctionToolCall, ResponseInputItem, Tool } from "openai/resources/responses/responses";
import type { ToolOutput } from "../testing.js";

/** An id in the API's style. */
export function newId(prefix: string): string {
  return `${prefix}_${randomUUID().replaceAll("-", "")}`;
}

/** Strict tools require every argument, so those that a script leaves out are filled in from the schema. */
export function functionCall(name: string, given: object, tools: readonly Tool[]): ResponseFunctionToolCall {
  const functions = tools.filter((tool) => tool.type === "function");
  const tool = functions.find((candidate) => candidate.name === name);
  if (!tool) {
    const offered = functions.map((candidate) => candidate.name).join(", ") || "none";
    throw new Error(`There is no tool named ${name}. The functions on offer: ${offered}.`);
  }
  const args: Record<string, unknown> = { ...given };
  const properties = (tool.parameters?.properties ?? {}) as Record<string, { type?: unknown }>;
  for (const [key, { type }] of Object.entries(properties)) {
    if (Array.isArray(type) && type.includes("null")) args[key] ??= null;
    else if (key === "filter" && name.startsWith("browser_")) args[key] ??= "all";
  }
  return {
    type: "function_call",
    id: newId("fc"),
    call_id: newId("call"),
    name,
    arguments: JSON.stringify(args),
    status: "completed",
  };
}

/** Decodes the answer to a call of the function `name`. */
export function toolOutput(name: string, { output }: ResponseInputItem.FunctionCallOutput): ToolOutput {
  const parts = typeof output === "string" ? [{ type: "input_text" as const, text: output }] : output;
  const text = parts.flatMap((part) => (part.type === "input_text" ? [part.text] : [])).join("\n");
  const picture = parts.find((part) => part.type === "input_image");
  const image = picture?.image_url ?? picture?.file_id;
  const plain = { name, text, ...(image && { image }) };
  if (!name.startsWith("browser_") || !text.startsWith('{"ok":')) return plain;

  const answer = JSON.parse(text);
  const result = answer.error ?? answer.result?.text ?? answer.result ?? "";
  return { ...plain, ...answer, text: typeof result === "string" ? result : JSON.stringify(result) };
}

const REF = /(?<!\\)\[(e\d+)\]/g;

/** The first ref in a read or, given a label, the ref nearest to it on the first line that has both. */
export function findRef(text: string, label: string | RegExp = ""): string | undefined {
  // A whole name wins over a part of another: "Count" is not "Country".
  const whole =
    typeof label === "string" &&
    label !== "" &&
    [`"${label}"`, `[${label}]`].find((name) => text.includes(name));
  for (const line of text.split("\n")) {
    if (whole && !line.includes(whole)) continue;
    const start = whole
      ? line.indexOf(whole) + 1
      : typeof label === "string"
        ? line.indexOf(label)
        : line.search(label);
    if (start < 0) continue;
    const end = start + (typeof label === "string" ? label : (line.match(label)?.[0] ?? "")).length;
    const distance = (ref: RegExpExecArray): number =>
      Math.max(ref.index - end, start - ref.index - ref[0].length);
    // A link's ref comes right after its text, and any other control's before its name.
    const own =
      /^[^[\]]*\]\[(e\d+)\]/.exec(line.slice(start)) ??
      /(?<!\\)\[(e\d+)\] \w+ (?:"[^"]*)?$/.exec(line.slice(0, start));
    if (own && label !== "") return own[1];
    const [nearest] = [...line.matchAll(REF)].toSorted((a, b) => distance(a) - distance(b));
    if (nearest) return nearest[1];
  }
  // The whole name was only quoted in passing.
  return whole ? findRef(text.replaceAll(whole, ""), label) : undefined;
}
