import { defineConfig } from "vitest/config";
import main from "../../vitest.config.js";

// Apart from the main suite, because it installs four applications.
export default defineConfig({
  ...main,
  test: {
    include: ["__test__/apps/*.app.ts"],
    globalSetup: "__test__/apps/harness/install.ts",
    // An application and its browser keep two cores busy.
    fileParallelism: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
