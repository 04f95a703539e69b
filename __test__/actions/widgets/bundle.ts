// Bundles an application of this folder, once for each version of it and of the dependencies.
import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { readFile, rename } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const near = (path: string) => fileURLToPath(new URL(path, import.meta.url));

export async function bundle(name: string): Promise<string> {
  const entry = near(name);
  const hash = createHash("sha256")
    .update(await readFile(entry))
    .update(await readFile(near("../../../package-lock.json")));
  const cached = near(`../../../node_modules/.cache/widgets/${hash.digest("hex")}.js`);
  if (!existsSync(cached)) {
    const outfile = `${cached}.${randomUUID()}`;
    await build({
      entryPoints: [entry],
      outfile,
      bundle: true,
      minify: true,
      jsx: "automatic",
      loader: { ".css": "text" },
    });
    await rename(outfile, cached);
  }
  return readFile(cached, "utf8");
}
