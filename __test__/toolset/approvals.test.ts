// An approval holds for the document that `confirm` saw.
import { BrowserToolset } from "openai/helpers/browser";
import { createBrowserToolset, makeUrlPolicy } from "../../lib/index.js";
import { onCue } from "../support/pages.js";
import { describe, expect, test, toolsOf } from "../support/index.js";

const FIELD = `<input autofocus><script>onkeydown = oninput = () => fetch("/typed")</script>`;
const CALLS = [
  ["type", { text: "4111" }],
  ["key", { keys: ["Enter"] }],
  ["run_script", { source: `await fetch("/typed")`, timeout_ms: 1000 }],
];
const TOOLSETS = {
  createBrowserToolset: (driver, options) => createBrowserToolset(driver, options),
  "the SDK's constructor": (driver, options) =>
    new BrowserToolset(driver, { ...options, urlPolicy: makeUrlPolicy(driver) }),
};

describe.each(Object.entries(TOOLSETS))("with %s", (_, build) => {
  test.for(CALLS)("%s is refused after a redirect", async ([member, args], { driver, open, server }) => {
    const redirect = onCue(server, `location = "${server.cross(server.page(`${FIELD}<img src=/arrived>`))}"`);
    await open(FIELD + redirect.html);
    let approve = async () => (await redirect.fire(), await server.waitForRequest("/arrived"), true);
    const tools = toolsOf(build(driver, { additionalMembers: ["run_script"], confirm: () => approve() }));
    expect(await tools.error(member, args)).toContain("since this call was approved");
    expect(server.hits("/typed")).toEqual([]);

    approve = async () => true;
    await expect.poll(async () => (await tools.call(member, args), server.hits("/typed").length)).not.toBe(0);
  });

  test("a call is refused when the next page commits during it", async ({ driver, open, server }) => {
    const next = server.route("/next", (_, response) =>
      setTimeout(() => response.setHeader("content-type", "text/html").end(FIELD), 300),
    );
    const redirect = onCue(server, `location = "${server.cross(next)}"`);
    await open(FIELD + redirect.html);
    const confirm = async () => (await redirect.fire(), await server.waitForRequest("/next"), true);
    expect(await toolsOf(build(driver, { confirm })).error("key", { keys: ["a"] })).toContain("approved");
    expect(server.hits("/typed")).toEqual([]);
  });
});
