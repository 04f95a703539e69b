// The model moves files by naming grants. It never sees a path, and the application decides what each grant means.
//   npx tsx examples/file-grants.ts
import { readFile } from "node:fs/promises";
import { createBrowserToolset, FollowspotDriver } from "followspot";
import { ResponsesToolRunner } from "openai/helpers/responses-tool-runner";
import { MODEL, realOrScripted } from "./support/model.js";
import { serve } from "./support/serve.js";

const url = await serve({
  "/": () => `<label>Expenses <input type="file" onchange="fetch('/expenses', { method: 'POST', body: files[0] })">
    </label> <a href="/receipt" download="receipt.txt">Receipt</a>`,
  "/expenses": (form) => {
    console.log(`The site got: ${form}`);
    return "";
  },
  "/receipt": (_, response) => {
    response.setHeader("content-type", "text/plain");
    return "Received with thanks.";
  },
});

const client = realOrScripted([
  [{ navigate: { url } }, { read_page: {} }],
  ({ ref }) => [
    { upload_file: { grant_id: "expenses" } },
    { click: { target: ref("Receipt") } },
    { download_file: { grant_id: "receipt" } },
  ],
  ({ text }) => `The last call answered ${text}`,
]);

const driver = await FollowspotDriver.launch({
  allowedDomains: ["127.0.0.1"],
  uploads: {
    // A grant may also be a path, which has to lie inside one of `roots`.
    resolveGrant: (id) =>
      id === "expenses" ? { name: "expenses.txt", buffer: Buffer.from("taxi=12") } : null,
  },
  downloads: {
    resolveGrant: (id) =>
      id === "receipt"
        ? {
            accept: ({ name }) => name.endsWith(".txt"),
            deliver: async ({ path }) => console.log(`The receipt says: ${await readFile(path, "utf8")}`),
          }
        : null,
  },
});
try {
  const browser = createBrowserToolset(driver, {
    additionalMembers: ["upload_file", "download_file"],
    // Asked before every action. An application would put the two file members to a person or a policy.
    confirm: ({ member }) => {
      console.log(`Approving ${member}`);
      return true;
    },
  });
  const input = `At ${url}, upload the grant "expenses". Then click Receipt and download it with the grant "receipt".`;
  const response = await new ResponsesToolRunner({ browser }).run(client, {
    model: MODEL,
    store: false,
    input,
  });
  console.log(response.output_text);
} finally {
  await driver.close();
}
