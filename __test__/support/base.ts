import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test as plain } from "vitest";
import { FixtureServer } from "./server.js";

/** The fixtures that need no browser. Each is made only for a test that names it. */
export const test = plain.extend<{ server: FixtureServer; tmp: string }>({
  server: async ({}, use) => {
    const server = await FixtureServer.start();
    await use(server);
    await server.close();
  },
  tmp: async ({}, use) => {
    const folder = await realpath(await mkdtemp(join(tmpdir(), "followspot-test-")));
    await use(folder);
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  },
});
