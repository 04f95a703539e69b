import Module from "node:module";
import { dirname, join } from "node:path";
import type * as Binding from "../../native/index.cjs";
import { explainLoadFailure } from "./load-failure.js";

/** The addon's exports. */
export type Native = typeof Binding;

let binding: Native | undefined;

/** The addon, loaded on first use. Throws an error that names the cause and the fix if it will not load. */
export function native(): Native {
  return (binding ??= load());
}

/** A `require` that bundlers leave alone. They follow a plain one, and try to parse the binary as source. */
export function runtimeRequire(): NodeJS.Require {
  // In an application's CommonJS bundle there is no `import.meta.url`.
  return Reflect.apply(Module.createRequire, Module, [import.meta.url ?? __filename]);
}

function load(): Native {
  const require = runtimeRequire();
  try {
    // Going by the package's name finds it both from here and from a bundle that this module was copied into.
    return require(join(dirname(require.resolve("followspot/package.json")), "native", "index.cjs"));
  } catch (error) {
    throw new Error(explainLoadFailure(error), { cause: error });
  }
}
