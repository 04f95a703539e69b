import OpenAI from "openai";
import { ResponsesToolRunner } from "openai/helpers/responses-tool-runner";
import { createWebFetchFunction, webFetchToolDefinition } from "../../lib/index.js";
import { scriptedModel } from "../../lib/testing.js";
import { describe, expect, test } from "../support/index.js";
import { ARTICLE, failed, fetched, LOCAL, paragraph } from "./pages.js";

const model = "gpt-6-luna";

describe("ai", () => {
  test("writes the summary from the extracted content", async ({ server }) => {
    const client = scriptedModel(["The harbour is open."]);
    const page = await fetched(server.page(ARTICLE), {
      ai: { client, model, instruction: "Use four words." },
    });
    expect(page.summary).toBe("The harbour is open.");
    expect(client.requests).toMatchObject([
      { model, store: false, instructions: expect.stringContaining("four words") },
    ]);
    expect(JSON.parse(`${client.requests[0]!.input}`).content).toBe(page.content);
  });

  test("fills a schema, strictly where the schema allows", async ({ server }) => {
    const loose = { type: "object", properties: { open: { type: "boolean" } } };
    const strict = { ...loose, required: ["open"], additionalProperties: false };
    for (const schema of [loose, strict]) {
      const client = scriptedModel(['{"open":true}']);
      expect((await fetched(server.page(ARTICLE), { ai: { client, model, schema } })).data).toEqual({
        open: true,
      });
      expect(client.requests[0]!.text?.format).toEqual({
        type: "json_schema",
        name: "page",
        schema,
        strict: schema === strict,
      });
    }
  });

  test("fails with the cause, and never with the API's words", async ({ server }) => {
    const url = server.page(ARTICLE);
    const prose = { client: scriptedModel(["Sorry."]), model, schema: { type: "object" } };
    expect(await failed(url, { ...LOCAL, ai: prose })).toMatchObject({
      message: "Failed to extract content from page",
      details: "the model's answer is not JSON",
    });
    const body = JSON.stringify({ error: { message: "Incorrect API key: sk-abc", code: "invalid_api_key" } });
    server.route("/v1/responses", { status: 401, headers: { "content-type": "application/json" }, body });
    const client = new OpenAI({ apiKey: "sk-abc", baseURL: server.url("/v1") });
    expect((await failed(url, { ...LOCAL, ai: { client, model } })).details).toBe(
      "the model's API answered 401 (invalid_api_key)",
    );
  });
});

describe("as a tool", () => {
  test("the SDK's runner calls it, and goes on after a failure", async ({ server }) => {
    const call = (url: string) => ({ call: "web-fetch", arguments: { url, selector: null } });
    const client = scriptedModel([call(server.url("/absent")), call(server.page(ARTICLE)), "Done."]);
    const runner = new ResponsesToolRunner({ functions: [createWebFetchFunction(LOCAL)] });
    expect((await runner.run(client, { model, input: "Read it." })).output_text).toBe("Done.");
    expect(client.outputs.map(({ text }) => JSON.parse(text))).toMatchObject([
      { error: true, details: expect.stringContaining("404") },
      { content: expect.stringContaining(paragraph(0)) },
    ]);
  });

  test("a model cannot set the application's options", async ({ server }) => {
    const params = { url: server.page(ARTICLE), ...LOCAL };
    expect(JSON.parse(`${await createWebFetchFunction().execute(params)}`).error).toBe(true);
    expect((await webFetchToolDefinition.execute(params)).error).toBe(true);
    expect(Object.keys(webFetchToolDefinition.parameters.properties)).toEqual([
      "url",
      "selector",
      "extractText",
    ]);
    expect(server.connections).toBe(0);
  });
});
