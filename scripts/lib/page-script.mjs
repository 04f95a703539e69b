import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./shell.mjs";
import { unshadowForms } from "./unshadow-forms.mjs";

/** The name under which lib/ imports the in-page scripts. */
export const PAGE_SCRIPT = "followspot:page-script";

/**
 * @param {string} entry A file of injected/.
 * @param {import("esbuild").BuildOptions} [options]
 */
function bundle(entry, options) {
  const entryPoints = [join(root, "injected", entry)];
  return build({
    entryPoints,
    bundle: true,
    format: "iife",
    target: "chrome120",
    minify: true,
    ...options,
    write: false,
    metafile: true,
  });
}

/**
 * Links a bundle's imports from dom/, snapshot/ and action/ to the main bundle's `followspot.api`.
 * The build fails on a name that injected/api.ts does not export.
 * @returns {Promise<import("esbuild").Plugin>}
 */
async function linkToMainBundle() {
  const { metafile } = await bundle("api.ts", { format: "esm" });
  const names = Object.values(metafile.outputs).flatMap(({ exports }) => exports);
  const contents = `export const { ${names.join()} } = followspot.api;`;
  return {
    name: "api",
    setup(plugin) {
      plugin.onResolve({ filter: /^\.\.\/(dom|snapshot|action)\// }, () => ({
        path: "api",
        namespace: "api",
      }));
      plugin.onLoad({ filter: /./, namespace: "api" }, () => ({ contents }));
    },
  };
}

/** The source of a module that exports each bundle of injected/ as a string. */
export async function pageScriptModule() {
  const forms = unshadowForms();
  const [alone, linked] = [{ plugins: [forms] }, { plugins: [forms, await linkToMainBundle()] }];
  const bundles = {
    main: bundle("index.ts", alone),
    recorder: bundle("recorder/index.ts", linked),
    webFetch: bundle("fetch/index.ts", linked),
    prompts: bundle("action/prompts.ts", alone),
    timerTracker: bundle("action/timer-tracker.ts", alone),
    probe: bundle("fetch/probe.ts", alone),
  };
  const exported = Object.entries(bundles).map(
    async ([name, built]) => `export const ${name} = ${JSON.stringify((await built).outputFiles[0]?.text)};`,
  );
  return (await Promise.all(exported)).join("\n");
}
