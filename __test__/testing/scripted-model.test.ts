import { BrowserToolset } from "openai/helpers/browser";
import { ResponsesToolRunner } from "openai/helpers/responses-tool-runner";
import { afterEach, expect, test, vi } from "vitest";
import { findRef } from "../../lib/testing/calls.js";
import { scriptedModel } from "../../lib/testing.js";

const params = { model: "scripted", store: false, input: "Go." };

/** A runner over the SDK's real toolset, whose driver notes its calls. */
function setUp() {
  const calls: unknown[] = [];
  const driver = {
    state: () => ({ tabs: [] }),
    read_page: (args: object) => {
      calls.push(args);
      return 'button "Save" [e1]\nSee \\[e9] button "Delete" [e2]';
    },
    click: (args: object) => void calls.push(args),
  };
  const browser = new BrowserToolset(driver, { confirm: () => true });
  return { calls, runner: new ResponsesToolRunner({ browser }) };
}

test("a whole name is found before a part of another", () => {
  const read = '[e1] select "Country"\n[Count me in][e2] and [Count][e3]';
  expect(["Count", "Coun", "me in"].map((label) => findRef(read, label))).toEqual(["e3", "e1", "e2"]);
});

afterEach(() => void vi.restoreAllMocks());

test.each([{}, { stream: true }, { stream: true, eager: true }])(
  "drives the real runner with %o",
  async (options) => {
    const { calls, runner } = setUp();
    const model = scriptedModel([
      [{ reasoning: "Look first." }, "Reading the page.", { read_page: {} }],
      ({ ref }) => ({ click: { target: ref("Delete") } }),
      ({ ref }) => ({ click: { target: ref() } }),
      ({ outputs }) => `Made ${outputs.length} calls.`,
    ]);
    const response = await runner.run(model, params, options);

    expect(response.output_text).toBe("Made 3 calls.");
    expect(calls).toEqual([
      { tab_id: null, filter: "all" },
      { target: "e2", tab_id: null },
      { target: "e1", tab_id: null },
    ]);
    expect(model.requests).toHaveLength(4);
    expect(model.outputs[1]).toMatchObject({ name: "browser_click", ok: true, state: { tabs: [] } });
  },
);

test("streams deltas that add up to the message and the summary", async () => {
  const model = scriptedModel([[{ reasoning: "Think it over." }, "One two three."]]);
  const deltas: Record<string, string[]> = {};
  for await (const event of await model.responses.create({ ...params, stream: true })) {
    if ("delta" in event) (deltas[event.type] ??= []).push(event.delta);
  }
  expect(deltas).toEqual({
    "response.reasoning_summary_text.delta": ["Think ", "it ", "over."],
    "response.output_text.delta": ["One ", "two ", "three."],
  });
});

test("calls ordinary functions and reads their output", async () => {
  const tool = { type: "function" as const, name: "double", strict: false, parameters: {} };
  const runner = new ResponsesToolRunner({ functions: [{ tool, execute: ({ n }) => `${Number(n) * 2}` }] });
  const model = scriptedModel([{ call: "double", arguments: { n: 21 } }, ({ text }) => text]);
  expect((await runner.run(model, params)).output_text).toBe("42");
});

test.each([
  [[{ read_page: {} }], /step 2: The script has no step left/],
  [[{ read_page: {} }, ({ ref }) => ref("Publish")], /step 2: No tool output has a ref for Publish[^]*Save/],
  [[{ hover: { target: "e1" } }], /no tool named browser_hover.*browser_click/],
  [[{ click: {}, hover: {} }], /an object with one key/],
  [[() => undefined], /not undefined/],
])("says what is wrong with a script, which the runner would hide (%#)", async (steps, message) => {
  const printed = vi.spyOn(console, "error").mockImplementation(() => {});
  const model = scriptedModel(steps);
  await expect(setUp().runner.run(model, params)).rejects.toThrow();
  expect(printed.mock.calls[0][0]).toMatch(message);
  expect(model.error).toBeInstanceOf(Error);
});
