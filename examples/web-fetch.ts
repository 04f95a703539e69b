// A page as clean markdown, with no model or key; then the same as a tool that a model calls.
//   npx tsx examples/web-fetch.ts
import { createWebFetchFunction, webFetch, webFetchToolDefinition } from "followspot";
import { ResponsesToolRunner } from "openai/helpers/responses-tool-runner";
import { MODEL, realOrScripted } from "./support/model.js";
import { serve } from "./support/serve.js";

const url = await serve({
  "/": () => `<title>Opening hours</title><nav><a href="/">Home</a></nav><article></article><script>
    document.querySelector("article").innerHTML = "<h1>Opening hours</h1><p>The box office opens at ten.</p>";
  </script>`,
});

// Private addresses are refused unless the application admits them, since a model may choose the URL.
const options = { allowedDomains: ["127.0.0.1"], format: "markdown" as const };

const page = await webFetch({ url }, options);
console.log(page.error ? `${page.message}: ${page.details}` : page.content);

const client = realOrScripted([
  { call: webFetchToolDefinition.name, arguments: { url } },
  ({ text }) => `The tool answered: ${text}`,
]);
const runner = new ResponsesToolRunner({ functions: [createWebFetchFunction(options)] });
const input = `When does the box office open? See ${url}.`;
console.log((await runner.run(client, { model: MODEL, store: false, input })).output_text);
