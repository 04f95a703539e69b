// Run by fixtures.test.ts in a vitest of its own, since one of these has to fail.
import { expect, test } from "followspot/vitest";

test("passes", async ({ driver }) => {
  await driver.navigate({ url: process.env.PAGE!, tab_id: null });
});

test("fails", async ({ driver, run }) => {
  await driver.navigate({ url: process.env.PAGE!, tab_id: null });
  expect(run).toHaveNoFlags();
});
