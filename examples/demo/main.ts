// An agent books a table on a local site, and leaves a Steplight run. Start it with `npm run demo`.
import { deepStrictEqual } from "node:assert";
import { relative } from "node:path";
import { createBrowserToolset, FollowspotDriver, recording, type Step } from "followspot";
import { ResponsesToolRunner } from "openai/helpers/responses-tool-runner";
import { MODEL, realOrScripted } from "../support/model.js";
import { restaurant } from "./site.js";

const { url, bookings } = await restaurant();
const task = `At ${url}, book a table for 2 guests at 19:30 under the name Demo Party. Tell me the reference.`;

const client = realOrScripted([
  ["Opening the site.", { navigate: { url } }, { read_page: {} }],
  ({ ref }) => [
    "Filling in the form. The guests are in a shadow root, and the times in another site's frame.",
    { type: { target: ref("Name"), text: "Demo Party" } },
    { select_option: { target: ref("Guests"), values: ["2"] } },
    { click: { target: ref("19:30") } },
  ],
  ({ ref }) => ["Reserving.", { click: { target: ref("Reserve") } }, { get_page_text: {} }],
  ({ text }) => `The table is booked. The reference is ${/GR-\d+/.exec(text)}.`,
]);

function onStep({ index, kind, targetText, request, url, flags }: Step): void {
  const subject = request ? `${request.method} ${request.url}` : (targetText ?? url);
  console.log(`${String(index).padStart(3)}  ${kind.padEnd(12)} ${subject}`);
  for (const { severity, message } of flags) console.log(`     ! ${severity}: ${message}`);
}

console.log(`Task: ${task}\n`);
const driver = await FollowspotDriver.launch({ allowedDomains: ["127.0.0.1", "localhost"] });
try {
  const runner = new ResponsesToolRunner({ browser: createBrowserToolset(driver) });
  const [run, response] = await recording(driver, { task, onStep }, async (run) => {
    const turns = runner.iterate(client, { model: MODEL, store: false, input: task });
    return [run, await run.follow(turns)] as const;
  });

  console.log(`\nThe agent says:  ${response.output_text}`);
  console.log(`The server got:  ${JSON.stringify(bookings)}`);
  deepStrictEqual(bookings, [{ name: "Demo Party", guests: "2", time: "19:30" }]);
  if (run.recording) {
    console.log(`\nThe run is in ${relative(".", run.dir)}`);
    console.log("  Open it in Steplight's viewer:  npx steplight view");
    console.log("  Or print it here:               npx followspot show");
  }
} finally {
  await driver.close();
}
