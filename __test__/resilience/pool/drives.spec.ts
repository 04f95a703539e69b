import { createRequire } from "node:module";
import { isMainThread } from "node:worker_threads";
import { expect, test } from "vitest";

test("drives a browser", async () => {
  expect(isMainThread).toBe(process.env.POOL === "forks");
  const driver = await createRequire(import.meta.url)("followspot").FollowspotDriver.launch();
  await driver.new_tab({ url: null });
  expect(driver.state().tabs).toHaveLength(2);
  await driver.close();
});
