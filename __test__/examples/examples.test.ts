// The examples that need no key, run from the built package.
import { join } from "node:path";
import { expect } from "vitest";
import { root } from "../../scripts/lib/shell.mjs";
import { test } from "../support/base.js";
import { start } from "../support/child.js";

test.for([
  [
    "demo/main.ts",
    ["scripted model", "form_submit", "high: Hidden", "GR-101", '"time":"19:30"', "steplight view"],
  ],
  ["file-grants.ts", ["The site got: taxi=12", "The receipt says: Received with thanks."]],
  ["login-with-secrets.ts", ["Welcome back.", "You have 120 points."]],
  ["web-fetch.ts", ["# Opening hours", /The tool answered: .*opens at ten/]],
] as const)("%s works", async ([file, expected], { tmp }) => {
  const args = ["--import", "tsx", join("examples", file)];
  const { code, stdout, stderr } = await start(process.execPath, args, {
    cwd: root,
    env: { STEPLIGHT_DIR: tmp },
  }).done;
  expect({ code, stderr }).toMatchObject({ code: 0 });
  for (const text of expected) expect(stdout).toMatch(text);
});
