import type { BrowserArguments, BrowserMember, BrowserToolset } from "openai/helpers/browser";
import { findRef, functionCall, toolOutput } from "../../lib/testing/calls.js";
import type { ToolOutput } from "../../lib/testing.js";

type Call<R> = <M extends BrowserMember>(
  member: M,
  args?: Partial<BrowserArguments<M>>,
  options?: { signal?: AbortSignal },
) => Promise<R>;

/** Calls members as a model does, through the SDK's own `execute`. Null arguments may be left out. */
export interface Tools {
  /** The parsed answer: `{ ok, result, error, state }`, with `text` and `image` beside them. */
  call: Call<ToolOutput>;
  /** The text of a call that has to succeed. */
  ok: Call<string>;
  /** The error of a call that has to fail. */
  error: Call<string>;
  /** The ref of `find`'s best match. */
  ref(query: string): Promise<string>;
}

export function toolsOf(toolset: BrowserToolset): Tools {
  const declared = toolset.tools();
  const call: Tools["call"] = async (member, args = {}, options) => {
    const name = `browser_${member}`;
    return toolOutput(name, await toolset.execute(functionCall(name, args, declared), options));
  };
  const expecting =
    (success: boolean): Call<string> =>
    async (member, args, options) => {
      const { ok, text } = await call(member, args, options);
      if (ok !== success) throw new Error(`${member} ${ok ? "should have failed" : "failed"}: ${text}`);
      return text;
    };
  const ok = expecting(true);
  return { call, ok, error: expecting(false), ref: async (query) => refIn(await ok("find", { query })) };
}

/** The ref that goes with `label` in a read, or the read's first ref. */
export function refIn(text: string, label?: string | RegExp): string {
  const ref = findRef(text, label);
  if (!ref) throw new Error(`No ref${label ? ` for ${label}` : ""} in:\n${text}`);
  return ref;
}
