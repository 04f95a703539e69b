// Builds the addon into native/. `napi build` always passes --target, which would compile every
// dependency a second time beside `cargo test`; so this runs cargo itself and napi's generators after it.
import { copyFileSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { generateTypeDef, parseTriple, writeJsBinding } from "@napi-rs/cli";
import { fail, output, root } from "./shell.mjs";

/**
 * Compiles the addon and copies it to native/. Returns the folder that describes its exports.
 * @param {{ release?: boolean }} [options]
 * @returns {string}
 */
export function buildAddon({ release = false } = {}) {
  const args = ["build", "--message-format=json-render-diagnostics", ...(release ? ["--release"] : [])];
  const messages = output("cargo", args)
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line));
  const addon = messages.findLast((message) => message.target?.name === "followspot");
  /** @type {string} */
  const library =
    addon?.filenames.find((/** @type {string} */ name) => /\.(so|dylib|dll)$/.test(name)) ??
    fail("cargo built no shared library.");

  const host = output("cargo", ["-vV"]).match(/^host: (\S+)/m)?.[1] ?? fail("cargo names no host.");
  const binary = join(root, "native", `followspot.${parseTriple(host).platformArchABI}.node`);
  // Writing over a library that a running process has mapped would crash that process.
  copyFileSync(library, `${binary}.new`);
  renameSync(`${binary}.new`, binary);

  return messages.find((message) => message.package_id === addon.package_id && message.out_dir).out_dir;
}

/**
 * Writes napi's loader and declarations.
 * @param {string} typeDefDir What `buildAddon` returned.
 * @param {string} outputDir
 */
export async function writeBinding(typeDefDir, outputDir) {
  const { name, version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const { dts } = await generateTypeDef({ typeDefDir, cwd: root, constEnum: false });
  writeFileSync(join(outputDir, "index.d.cts"), dts || "export {};\n");
  // lib/core/native.ts takes the whole module, so the loader need not change with each new export.
  await writeJsBinding({
    platform: true,
    idents: ["version"],
    jsBinding: "index.cjs",
    binaryName: name,
    packageName: name,
    version,
    outputDir,
  });
}
