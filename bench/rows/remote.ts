// `connect` over a slow link, where round trips are all that counts.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { WebSocket, WebSocketServer } from "ws";
import { FollowspotDriver } from "../../dist/index.js";
import { bareCdp } from "../contenders/bare-cdp.js";
import { call, open } from "../contenders/contender.js";
import { drive } from "../contenders/followspot.js";
import { check, medians, type Rows, timed, type Trial } from "../measure.js";
import { number } from "../table.js";
import { type ActionName, ACTIONS, actionTrial, formTask } from "./actions.js";
import { readTrial } from "./reads.js";

const LATENCY = 50;

/** Relays to the browser, holding each message for half of the round trip. */
async function slowRelay(cdpUrl: string): Promise<WebSocketServer> {
  const relay = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  relay.on("connection", async (near) => {
    near.pause();
    const far = new WebSocket(cdpUrl, { perMessageDeflate: false });
    await once(far, "open");
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      from.on("message", (data) => setTimeout(() => to.send(data, { binary: false }), LATENCY / 2));
      from.on("close", () => to.close()).on("error", () => to.terminate());
    }
    near.resume();
  });
  await once(relay, "listening");
  return relay;
}

export const remote: Rows = {
  async *latency(bench) {
    const browser = await bareCdp(bench.chromePath, bench.scratch, { port: true });
    const relay = await slowRelay(browser.cdpUrl());
    try {
      const cdpUrl = `ws://127.0.0.1:${(relay.address() as AddressInfo).port}/devtools/browser`;
      const [connecting, driver] = await timed(() => FollowspotDriver.connect({ cdpUrl }));
      const who = drive(driver);
      const { form } = bench.site;
      const row = (name: string, ms: number) => ({
        name: `${name}, with ${LATENCY} ms of latency`,
        figure: `${number(ms)} ms: ${Math.floor(ms / LATENCY)} round trips at most`,
      });
      const measure = async (name: string, trial: Trial) =>
        row(name, (await medians(bench.rounds(3), [trial]))[0]!);

      yield row("`connect`", connecting);
      for (const member of ["read_page", "get_page_text"] as const) {
        await open(who, form);
        yield await measure(`\`${member}\``, readTrial(who, ["Order a parcel"], member));
      }
      yield await measure("`find`", async () => {
        const [ms, found] = await timed(() => call(who, "find", { query: "Send" }));
        check(who.ref(found, "Send"), found);
        return ms;
      });
      for (const member of Object.keys(ACTIONS) as ActionName[]) {
        yield await measure(`\`${member}\``, await actionTrial(who, form, member));
      }
      yield await measure("The form task", (round) => formTask(who, form, round));
      await who.close();
    } finally {
      relay.close();
      await browser.close();
    }
  },
};
