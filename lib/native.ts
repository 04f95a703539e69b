import Module from "node:module";
import { dirname, join } from "node:path";
import type * as Binding from "../native/index.cjs";
import { explainLoadFailure } from "./load-failure.js";

/** The addon's exports. */
export type Native = typeof Binding;

let binding: Native | undefined;

/** The addon, loaded on first use. Throws an error that names the cause and the fix if it will not load. */
export function native(): Native {
  return (binding ??= load());
}

function load(): Native {
  // Bundlers follow a plain `createRequire(...)` and then try to parse the binary as source. Going by the
  // package's name finds it both from here and from a bundle that this module was copied into.
  const require: NodeJS.Require = Reflect.apply(Module.createRequire, Module, [import.meta.url]);
  try {
    return require(join(dirname(require.resolve("followspot/package.json")), "native", "index.cjs"));
  } catch (error) {
    throw new Error(explainLoadFailure(error), { cause: error });
  }
}
