import { defineConfig } from "vitest/config";
import main from "../../vitest.config.js";

export default defineConfig({
  ...main,
  test: { ...main.test, include: ["__test__/testing/*.suite.ts"] },
});
