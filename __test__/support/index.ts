import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { test as base } from "./base.js";
import { type Tools, toolsOf } from "./tools.js";

export { describe, expect } from "vitest";
export { python } from "./python.js";
export { FixtureServer } from "./server.js";
export { refIn, type Tools, toolsOf } from "./tools.js";

type DriverOptions = Parameters<FollowspotDriver["isolated"]>[0];
type ToolsetOptions = Parameters<typeof createBrowserToolset>[1];

interface Fixtures {
  /** The browser that the file's tests share. */
  host: FollowspotDriver;
  /** Makes an isolated driver with options, and its tools. It is closed after the test. */
  isolated: (
    options?: DriverOptions,
    toolset?: ToolsetOptions,
  ) => Promise<Tools & { driver: FollowspotDriver }>;
  /** An isolated driver with default options. */
  driver: FollowspotDriver;
  /** The default toolset of `driver`. */
  tools: Tools;
  /** Serves HTML, navigates `driver` to it, and returns its URL. */
  open: (html: string) => Promise<string>;
}

export const test = base.extend<Fixtures>({
  host: [
    async ({}, use) => {
      const host = await FollowspotDriver.launch();
      await use(host);
      await host.close();
    },
    { scope: "file" },
  ],
  isolated: async ({ host }, use) => {
    const drivers: FollowspotDriver[] = [];
    await use(async (options, toolset) => {
      const driver = await host.isolated(options);
      drivers.push(driver);
      return { driver, ...toolsOf(createBrowserToolset(driver, toolset)) };
    });
    await Promise.all(drivers.map((driver) => driver.close()));
  },
  driver: async ({ isolated }, use) => use((await isolated()).driver),
  tools: ({ driver }, use) => use(toolsOf(createBrowserToolset(driver))),
  open: ({ server, tools }, use) =>
    use(async (html) => {
      const url = server.page(html);
      await tools.ok("navigate", { url });
      return url;
    }),
});
