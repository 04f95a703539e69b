// The public types: lib/index.ts and all that it exposes, as one file.
import { isAbsolute, join } from "node:path";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";
import { root } from "./shell.mjs";

const HEAD = `// Generated from lib/ by \`npm run generate\`.
/// <reference lib="esnext.disposable" />
`;

/** The text of the root index.d.ts. */
export async function rollUpDeclarations() {
  const bundle = await rollup({
    input: join(root, "lib", "index.ts"),
    external: (id) => !id.startsWith(".") && !isAbsolute(id),
    plugins: [dts({ tsconfig: join(root, "tsconfig.json") })],
  });
  const { output } = await bundle.generate({ format: "es" });
  return `${HEAD}\n${output[0].code}`;
}
