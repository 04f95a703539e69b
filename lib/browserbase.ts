// Where `browserbase` and `attach` find a browser. Both then connect to it like any other.
import type Browserbase from "@browserbasehq/sdk";
import type { DriverOptions } from "./options.js";

/** How to reach Browserbase's API. */
export interface BrowserbaseAccess {
  /** Defaults to `BROWSERBASE_API_KEY`. */
  apiKey?: string;
  /** Defaults to `BROWSERBASE_BASE_URL`, else the hosted API. */
  baseURL?: string;
}

/** The options of `FollowspotDriver.browserbase`. */
export interface BrowserbaseOptions extends DriverOptions, BrowserbaseAccess {
  /** Defaults to `BROWSERBASE_PROJECT_ID`, else the key's own project. */
  projectId?: string;
  /** More fields for the Browserbase SDK's `sessions.create`, such as `region` or `browserSettings`. */
  session?: object;
  /** Leaves the new session running after `close()`. Defaults to `false`. */
  keepAlive?: boolean;
  /** Joins this running session instead of creating one, and never releases it. */
  sessionId?: string;
}

/** The options of `FollowspotDriver.attach`. The key is needed only for a Stagehand on Browserbase. */
export interface AttachOptions extends DriverOptions, BrowserbaseAccess {}

/** What `attach` needs of a Stagehand 4. */
export interface StagehandLike {
  /** Its browser: local with a `cdpUrl`, or on Browserbase with a `sessionId`. */
  readonly browser: { readonly cdpUrl?: string | undefined; readonly sessionId?: string | undefined };
}

/** @internal A browser that is ready to be connected to. */
export interface Lease {
  cdpUrl: string;
  sessionId?: string;
  /** Ends a session that we created. It never rejects. */
  release?: () => Promise<void>;
  /** The session is to outlive a driver that has started. */
  kept?: boolean;
}

/** @internal The options that are for the driver, and a way to get the browser that the others describe. */
export type Plan = [options: DriverOptions, lease: () => Promise<Lease>];

/** How long `close()` waits for a release, so as to return within two seconds. The request goes on. */
const RELEASE_WAIT_MS = 1800;

/** @internal */
export function planBrowserbase(options: BrowserbaseOptions): Plan {
  const { apiKey, baseURL, projectId, session, keepAlive, sessionId, ...rest } = options;
  expectType("string", { apiKey, baseURL, projectId, sessionId });
  expectType("boolean", { keepAlive });
  expectType("object", { session });
  if (sessionId === "" || (sessionId && session)) {
    throw new TypeError("sessionId must name a running session, and cannot be given with session");
  }
  const project = projectId ?? process.env.BROWSERBASE_PROJECT_ID;
  const params = { ...(project && { projectId: project }), ...(keepAlive && { keepAlive }), ...session };
  return [
    rest,
    async () => {
      const { sessions } = await client(apiKey, baseURL);
      return sessionId ? join(sessions, sessionId) : create(sessions, params);
    },
  ];
}

/** @internal */
export function planAttach(stagehand: StagehandLike, options: AttachOptions): Plan {
  const { cdpUrl, sessionId } = stagehand?.browser ?? {};
  if (cdpUrl) {
    const { apiKey: _key, baseURL: _url, ...rest } = options;
    return [rest, () => Promise.resolve({ cdpUrl })];
  }
  if (sessionId) return planBrowserbase({ ...options, sessionId });
  throw new TypeError("attach needs a Stagehand 4, whose browser has a cdpUrl or a sessionId");
}

function expectType(type: "string" | "boolean" | "object", options: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && typeof value !== type) throw new TypeError(`${name} must be of type ${type}`);
  }
}

async function client(key: string | undefined, baseURL: string | undefined): Promise<Browserbase> {
  const apiKey = (key ?? process.env.BROWSERBASE_API_KEY)?.trim();
  if (!apiKey) throw new TypeError("Browserbase needs a key: set BROWSERBASE_API_KEY, or pass apiKey");
  // The HTTP client would refuse such a header with an error that quotes it.
  if (!/^[!-~]+$/.test(apiKey)) throw new TypeError("apiKey has a character that no Browserbase key has");
  const sdk = await import("@browserbasehq/sdk").catch((cause: unknown) => {
    throw new Error("Browserbase's SDK could not be loaded. Run: npm install @browserbasehq/sdk", { cause });
  });
  return new sdk.Browserbase({ apiKey, ...(baseURL && { baseURL }) });
}

async function join(sessions: Browserbase["sessions"], sessionId: string): Promise<Lease> {
  const { connectUrl, status } = await sessions.retrieve(encodeURIComponent(sessionId));
  if (!connectUrl) throw new Error(`The Browserbase session ${sessionId} cannot be joined: it is ${status}.`);
  return { cdpUrl: connectUrl, sessionId };
}

async function create(
  sessions: Browserbase["sessions"],
  params: Browserbase.SessionCreateParams,
): Promise<Lease> {
  const { id, connectUrl, projectId } = await sessions.create(params);
  const ask = async (): Promise<void> => {
    try {
      await sessions.update(id, { status: "REQUEST_RELEASE", projectId }, { timeout: 10_000 });
    } catch (error) {
      process.emitWarning(
        `The Browserbase session ${id} was not released: ${String(error)}`,
        "FollowspotWarning",
      );
    }
  };
  const release = (): Promise<void> =>
    Promise.race([ask(), new Promise<void>((resolve) => setTimeout(resolve, RELEASE_WAIT_MS).unref())]);
  return { cdpUrl: connectUrl, sessionId: id, release, kept: params.keepAlive === true };
}
