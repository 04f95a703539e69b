// Builds lib/ into dist/: each module once as ESM (.js) and once as CommonJS (.cjs). Modules stay
// separate files, so all entry points of one format share one copy of each class.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import ts from "typescript";
import { PAGE_SCRIPT, pageScriptModule } from "./page-script.mjs";
import { root } from "./shell.mjs";

const lib = join(root, "lib");
const dist = join(root, "dist");

/** The modules of lib/ that hold code, relative to it and with forward slashes. */
function modules() {
  return readdirSync(lib, { recursive: true, encoding: "utf8" })
    .map((file) => file.replaceAll("\\", "/"))
    .filter((file) => file.endsWith(".ts") && !file.endsWith(".d.ts") && !file.startsWith("generated/"));
}

/**
 * @param {"esm" | "cjs"} format
 * @param {string[]} files
 */
function compile(format, files) {
  const extension = format === "esm" ? ".js" : ".cjs";
  return build({
    entryPoints: files.map((file) => join(lib, file)),
    outbase: lib,
    outdir: dist,
    outExtension: { ".js": extension },
    format,
    platform: "node",
    target: "node20",
    bundle: true,
    define: format === "cjs" ? { "import.meta.url": "__filename" } : {},
    logLevel: "warning",
    plugins: [
      {
        name: "one-file-each",
        setup(plugin) {
          plugin.onResolve({ filter: /./ }, ({ path, kind }) => {
            if (kind === "entry-point") return null;
            if (path === PAGE_SCRIPT) return { path, namespace: "page-script" };
            return { path: path.replace(/^(\..*)\.js$/, `$1${extension}`), external: true };
          });
          plugin.onLoad({ filter: /./, namespace: "page-script" }, async () => ({
            contents: await pageScriptModule(),
          }));
        },
      },
    ],
  });
}

/**
 * The main entry's declarations are the rolled-up index.d.ts; the other entries import from it.
 * @param {string[]} files
 */
function declare(files) {
  for (const name of ["index.d.ts", "index.d.cts"]) copyFileSync(join(root, "index.d.ts"), join(dist, name));
  for (const file of files) {
    const { outputText } = ts.transpileDeclaration(readFileSync(join(lib, file), "utf8"), {});
    const stem = join(dist, file.replace(/\.ts$/, ""));
    mkdirSync(dirname(stem), { recursive: true });
    writeFileSync(`${stem}.d.ts`, outputText);
    writeFileSync(`${stem}.d.cts`, outputText.replaceAll(/(from "\.[^"]*)\.js"/g, '$1.cjs"'));
  }
}

/**
 * The names that an entry point exports. Only bundling it sees through `export *`.
 * @param {string} name
 */
async function exportsOf(name) {
  const { metafile } = await build({
    entryPoints: [join(lib, `${name}.ts`)],
    bundle: true,
    format: "esm",
    packages: "external",
    metafile: true,
    write: false,
  });
  return Object.values(metafile.outputs).flatMap(({ exports }) => exports);
}

/**
 * Node links all of a module's imports before it runs any code, so a missing or old `openai` would fail
 * with a bare "Cannot find module". Node is sent to these wrappers, which catch that and name the fix.
 * Bundlers, some of which refuse top-level await, take the `module` condition and skip them.
 * @param {string} name
 * @param {string[]} exported
 */
function writeEntry(name, exported) {
  mkdirSync(join(dist, "entry"), { recursive: true });
  writeFileSync(
    join(dist, "entry", `${name}.js`),
    `export const { ${exported.join(", ")} } = await import("../${name}.js").catch(async (error) => {
  throw (await import("../core/sdk-version.js")).explainImportFailure(error);
});\n`,
  );
  writeFileSync(
    join(dist, "entry", `${name}.cjs`),
    `try {
  module.exports = require("../${name}.cjs");
} catch (error) {
  throw require("../core/sdk-version.cjs").explainImportFailure(error);
}\n`,
  );
}

export async function buildLibrary() {
  rmSync(dist, { recursive: true, force: true });
  const files = modules();
  await compile("esm", files);
  await compile(
    "cjs",
    files.filter((file) => !file.startsWith("cli/")),
  );
  for (const name of ["index", "testing", "vitest"]) writeEntry(name, await exportsOf(name));
  declare(files.filter((file) => /^(testing|vitest)\.ts$/.test(file)));
}
