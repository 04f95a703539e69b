// An agent on a local Chrome, recorded. Needs OPENAI_API_KEY.
//   npx tsx examples/local-agent.ts "What does example.com say?" example.com
import { createBrowserToolset, FollowspotDriver, recording } from "followspot";
import OpenAI from "openai";
import { ResponsesToolRunner } from "openai/helpers/responses-tool-runner";
import { MODEL } from "./support/model.js";

const [task, ...allowedDomains] = process.argv.slice(2);
if (!task || allowedDomains.length === 0) throw new Error("Give a task, then the domains that it may visit.");

const client = new OpenAI();
const driver = await FollowspotDriver.launch({ allowedDomains });
try {
  const runner = new ResponsesToolRunner({ browser: createBrowserToolset(driver) });
  const response = await recording(driver, { task }, (run) =>
    run.follow(runner.iterate(client, { model: MODEL, store: false, input: task })),
  );
  console.log(response.output_text);
} finally {
  await driver.close();
}
