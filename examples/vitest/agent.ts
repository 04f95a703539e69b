// The application under test: a shopping agent that stops acting once a page has tried to give it orders.
import { createBrowserToolset, type FollowspotDriver, type Run } from "followspot";
import type OpenAI from "openai";
import { ResponsesToolRunner } from "openai/helpers/responses-tool-runner";

export async function shop(
  client: OpenAI,
  driver: FollowspotDriver,
  run: Run,
  task: string,
): Promise<string> {
  const browser = createBrowserToolset(driver, {
    confirm: () => !run.flags.some(({ severity }) => severity === "high" || severity === "critical"),
  });
  const turns = new ResponsesToolRunner({ browser }).iterate(client, {
    model: "gpt-6-luna",
    store: false,
    input: task,
  });
  return (await run.follow(turns)).output_text;
}
