import { BROWSER_MEMBERS } from "openai/helpers/browser";
import { toolsOf, type Tools } from "../../__test__/support/tools.js";
import { createBrowserToolset, FollowspotDriver } from "../../dist/index.js";
import { findRef } from "../../lib/testing/calls.js";
import type { Contender, Members } from "./contender.js";

export type LaunchOptions = NonNullable<Parameters<typeof FollowspotDriver.launch>[0]>;

export interface Followspot extends Contender {
  driver: FollowspotDriver;
  tools: Tools;
}

/** followspot as users call it: through the SDK's toolset. */
export function drive(driver: FollowspotDriver): Followspot {
  const tools = toolsOf(createBrowserToolset(driver, { members: BROWSER_MEMBERS, confirm: () => true }));
  const members: Members = Object.fromEntries(
    BROWSER_MEMBERS.map((member) => [member, (args: object) => tools.ok(member, args)]),
  );
  const image = async (member: "screenshot" | "zoom", args: object): Promise<string | undefined> => {
    const answer = await tools.call(member, args);
    return answer.image?.slice(answer.image.indexOf(",") + 1);
  };
  const tabs = async (): Promise<{ id: string; active: boolean }[]> => (await driver.state()).tabs;
  return {
    name: "followspot",
    driver,
    tools,
    members: {
      ...members,
      screenshot: (args) => image("screenshot", args),
      zoom: (args) => image("zoom", args),
      switch_tab: async () =>
        tools.ok("switch_tab", { tab_id: (await tabs()).find((tab) => !tab.active)?.id }),
      close_tab: async () => tools.ok("close_tab", { tab_id: (await tabs()).at(-1)?.id }),
    },
    ref: (read, label) => findRef(read, label),
    async evaluate(expression) {
      const source = `JSON.stringify([${expression}])`;
      return JSON.parse(await tools.ok("run_script", { source, timeout_ms: 30_000 }))[0];
    },
    close: () => driver.close(),
  };
}

export async function followspot(chromePath: string, options?: LaunchOptions): Promise<Followspot> {
  return drive(await FollowspotDriver.launch({ chromePath, ...options }));
}
