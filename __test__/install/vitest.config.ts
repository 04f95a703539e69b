import { defineConfig } from "vitest/config";

// Apart from the main suite, because packing makes a release build.
export default defineConfig({
  test: { include: ["__test__/install/*.install.ts"], testTimeout: 120_000, hookTimeout: 900_000 },
});
