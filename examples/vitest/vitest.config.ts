import { defineConfig } from "vitest/config";

// A worker's first test also waits for the browser to start.
export default defineConfig({ test: { testTimeout: 30_000 } });
