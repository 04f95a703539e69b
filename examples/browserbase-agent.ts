// An agent on a hosted browser. Needs OPENAI_API_KEY, BROWSERBASE_API_KEY and `npm install @browserbasehq/sdk`.
//   npx tsx examples/browserbase-agent.ts
import { createBrowserToolset, FollowspotDriver } from "followspot";
import OpenAI from "openai";
import { ResponsesToolRunner } from "openai/helpers/responses-tool-runner";
import { MODEL } from "./support/model.js";

const client = new OpenAI();
const driver = await FollowspotDriver.browserbase({ allowedDomains: ["example.com"] });
try {
  const runner = new ResponsesToolRunner({ browser: createBrowserToolset(driver) });
  const input = "Open example.com and tell me the page heading.";
  console.log((await runner.run(client, { model: MODEL, store: false, input })).output_text);
} finally {
  // This also releases the session, which would otherwise run until its timeout.
  await driver.close();
}
