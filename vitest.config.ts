import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";
import { PAGE_SCRIPT, pageScriptModule } from "./scripts/lib/page-script.mjs";

const lib = fileURLToPath(new URL("lib", import.meta.url));

// Tests run from the sources: only the addon has to be built.
export default defineConfig({
  plugins: [
    {
      name: "page-script",
      resolveId: (id) => (id === PAGE_SCRIPT ? `\0${id}` : null),
      load: (id) => (id === `\0${PAGE_SCRIPT}` ? pageScriptModule() : null),
    },
  ],
  resolve: {
    alias: [
      { find: /^followspot$/, replacement: `${lib}/index.ts` },
      { find: /^followspot\/(testing|vitest)$/, replacement: `${lib}/$1.ts` },
    ],
  },
  test: {
    include: ["__test__/**/*.test.ts"],
    // Many tests wait for a deadline, so a second worker pays even on two cores.
    maxWorkers: Math.max(2, availableParallelism() - 1),
    testTimeout: 60_000,
    hookTimeout: 30_000,
    expect: { poll: { timeout: 10_000, interval: 20 } },
  },
});
