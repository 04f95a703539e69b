import { onTestFinished } from "vitest";
import { createBrowserToolset, FollowspotDriver } from "../../lib/index.js";
import { describe, expect, type FixtureServer, test, toolsOf } from "../support/index.js";
import { PAGE_DOMAINS, type Route, ROUTES, Sensors } from "../support/routes.js";
import { browserPath, RunningBrowser } from "../support/running-browser.js";

const ALL = Object.keys(ROUTES) as Route[];
const except = (...left: Route[]) => ALL.filter((route) => !left.includes(route));

/** The headless shell ignores preconnect hints. */
const IN_PLAIN_BROWSER = /shell/.test(browserPath()) ? except("preconnect link") : ALL;

/** Behind a proxy the browser sends no UDP, and makes few guesses ahead, even with no list. */
const BEHIND_GATE = except(
  "WebTransport",
  "STUN",
  "speculative prefetch",
  "speculative prerender",
  "preconnect link",
);

/** A page that a popup has hidden makes no guesses, so those are tried on a page without one. */
const ROUNDS = [
  ALL.filter((route) => !route.includes("popup")),
  ALL.filter((route) => route.includes("popup")),
];

/**
 * Tries every route with an allow list, with a block list, and then with `open`, until each of
 * `expected` has arrived from that. By then the first two have had longer to do the same.
 */
async function attempt(
  server: FixtureServer,
  drivers: Record<"allowing" | "blocking" | "open", FollowspotDriver>,
  expected: Route[],
) {
  const visit = async (driver: FollowspotDriver, routes: Route[], name?: string) => {
    const sensors = await Sensors.start(server, routes, name);
    onTestFinished(() => sensors[Symbol.asyncDispose]());
    await toolsOf(createBrowserToolset(driver)).ok("navigate", { url: sensors.page });
    return sensors;
  };
  const guarded = [];
  for (const routes of ROUNDS) {
    guarded.push(
      await visit(drivers.allowing, routes),
      await visit(drivers.blocking, routes, "blocked.localhost"),
    );
    const control = await visit(drivers.open, routes);
    const due = routes.filter((route) => expected.includes(route));
    await expect.poll(() => control.missing(due), { timeout: 30_000 }).toEqual([]);
  }
  return {
    touched: guarded.flatMap(({ touched }) => [...touched]),
    heard: guarded.flatMap(({ heard }) => [...heard]),
  };
}

describe("the leak matrix", { timeout: 90_000 }, () => {
  test("nothing at all reaches a refused host from a launched browser", async ({ server, isolated }) => {
    await using allowing = await FollowspotDriver.launch({ allowedDomains: PAGE_DOMAINS });
    const { driver: blocking } = await isolated({ blockedDomains: ["blocked.localhost"] });
    const { driver: open } = await isolated();
    expect((await attempt(server, { allowing, blocking, open }, BEHIND_GATE)).touched).toEqual([]);
  });

  test("no byte reaches a refused host from a connected browser", async ({ server }) => {
    await using guarded = await RunningBrowser.start();
    await using plain = await RunningBrowser.start();
    await using allowing = await FollowspotDriver.connect({
      cdpUrl: guarded.cdpUrl,
      allowedDomains: PAGE_DOMAINS,
    });
    const blockedDomains = ["blocked.localhost", "10.0.0.0/9", "192.168.0.0/30", "fd00::/8", "fd00::1"];
    await using blocking = await allowing.isolated({ blockedDomains });
    await using open = await FollowspotDriver.connect({ cdpUrl: plain.cdpUrl });
    expect((await attempt(server, { allowing, blocking, open }, IN_PLAIN_BROWSER)).heard).toEqual([]);
  });
});
