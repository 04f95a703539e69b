import { createBrowserToolset, FollowspotDriver } from "../../../lib/index.js";
import { test as base } from "../../support/base.js";
import { offering } from "../../support/grants.js";
import { toolsOf } from "../../support/tools.js";
import { Observer } from "./observer.js";
import { Relay } from "./relay.js";
import { AppServer, type ServerOptions } from "./server.js";
import { Session } from "./session.js";

export { expect } from "vitest";
export type { AppServer } from "./server.js";
export { becomes, never, type Session, shows } from "./session.js";

/** Matches the answer to a navigation that shows `text`, or admits that the application has not started. */
export const startedOrLoading = (text: string): RegExp =>
  new RegExp(`${text}|\\bstill (loading|starting|waiting)\\b`);

/** A `test` whose file shares one `backend`, and in which each test has a browser of its own as `app`. */
export const testOn = (options: ServerOptions) =>
  base.extend<{ backend: AppServer; app: Session }>({
    backend: [
      async ({}, use) => {
        await using backend = await AppServer.start(options);
        await use(backend);
      },
      { scope: "file" },
    ],
    app: async ({ backend, tmp }, use) => {
      const grants = new Map<string, string>();
      await using relay = await Relay.start(backend.port);
      await using driver = await FollowspotDriver.launch({
        allowedDomains: ["127.0.0.1"],
        uploads: {
          resolveGrant: (name) =>
            grants.has(name) ? { name, buffer: Buffer.from(grants.get(name)!) } : null,
        },
        // For the observer.
        userDataDir: tmp,
        args: ["--remote-debugging-port=0"],
      });
      const toolset = createBrowserToolset(driver, offering("drag_path", "set_checked", "upload_file"));
      await use(new Session(toolsOf(toolset), relay, await Observer.of(tmp), grants));
    },
  });
