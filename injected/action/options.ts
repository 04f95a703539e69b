// A native select's options, past the limit that a walk has.
import type { SelectOption } from "../../lib/generated/facts.js";
import { resolveId } from "../dom/ids.js";
import { optionsOf } from "../snapshot/element.js";

export function allOptions(id: number): SelectOption[] {
  const select = resolveId(id);
  return select instanceof HTMLSelectElement ? optionsOf(select, Infinity) : [];
}
