// Connects to a Browserbase session, or to a Stagehand's browser.
import { randomUUID } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type Browserbase from "@browserbasehq/sdk";
import { connect, type Connection } from "./connection.js";
import { callNative } from "./errors.js";
import { native } from "./native.js";
import { type DriverOptions, encodeDriverOptions, type FetchDownload, lossyKind } from "./options.js";
import { retryDelay } from "./retry.js";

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
  /** Joins this running session. Browserbase ends it on `close()`, unless it was created with `keepAlive`. */
  sessionId?: string;
}

/** The options of `FollowspotDriver.attach`. The key is needed only for a Stagehand on Browserbase. */
export interface AttachOptions extends DriverOptions, BrowserbaseAccess {}

/** What `attach` needs of a Stagehand 4. */
export interface StagehandLike {
  /** Its browser: local with a `cdpUrl`, or on Browserbase with a `sessionId`. */
  readonly browser: { readonly cdpUrl?: string | undefined; readonly sessionId?: string | undefined };
}

/** How long `close()` waits for a release, so as to return within two seconds. The request goes on. */
const RELEASE_WAIT_MS = 1800;
const MAX_RETRIES = 2;
const MAX_RETRY_DELAY_MS = 60_000;
const DOWNLOAD_POLL_MS = 500;

/** The sizes that Browserbase documents for sessions whose viewport it manages. */
const DESKTOP = { width: 2560, height: 1440 };
const HANDHELD: Record<string, typeof DESKTOP> = {
  mobile: { width: 696, height: 384 },
  tablet: { width: 800, height: 1112 },
};

/** A session that is `shared` has to outlive our connection. */
export async function browserbase(options: BrowserbaseOptions, shared = false): Promise<Connection> {
  const { apiKey, baseURL, projectId, session, keepAlive, sessionId, ...rest } = options;
  expectType("string", { apiKey, baseURL, projectId, sessionId });
  expectType("boolean", { keepAlive });
  expectType("object", { session });
  expectJson("session", session);
  if (sessionId === "" || (sessionId && session)) {
    throw new TypeError("sessionId must name a running session, and cannot be given with session");
  }
  const project = projectId ?? process.env.BROWSERBASE_PROJECT_ID;
  const params: Browserbase.SessionCreateParams = {
    ...(project && { projectId: project }),
    ...(keepAlive && { keepAlive }),
    ...session,
  };
  // The driver's viewport and the session's window get the same size.
  const { viewport: requested, verified, advancedStealth, os = "" } = params.browserSettings ?? {};
  const viewport = rest.viewport ?? (requested as typeof DESKTOP | undefined);
  if (viewport && verified) throw new TypeError("viewport cannot be set for a verified Browserbase session");
  if (viewport) {
    rest.viewport = viewport;
    params.browserSettings = { ...params.browserSettings, viewport };
  } else if (verified || advancedStealth) rest.viewport = HANDHELD[os] ?? DESKTOP;

  // Checked first, so that no session is paid for in vain.
  await callNative(() => native().checkOptions(encodeDriverOptions(rest, true)));
  const api = await client(apiKey, baseURL);
  const open = async (id: string, cdpUrl: string): Promise<Connection> => ({
    ...(await connect({ ...rest, cdpUrl }, downloadsOf(api, id))),
    sessionId: id,
  });
  if (sessionId) return open(sessionId, await connectUrlOf(api, sessionId, shared));

  const created = await createOnce(api, params);
  const end = (): Promise<void> =>
    Promise.race([release(api, created), sleep(RELEASE_WAIT_MS, undefined, { ref: false })]);
  try {
    return {
      ...(await open(created.id, created.connectUrl)),
      release: params.keepAlive === true ? undefined : end,
    };
  } catch (error) {
    await end();
    throw error;
  }
}

export async function attach(stagehand: StagehandLike, options: AttachOptions): Promise<Connection> {
  const { cdpUrl, sessionId } = stagehand?.browser ?? {};
  if (cdpUrl) {
    const { apiKey: _key, baseURL: _url, ...rest } = options;
    await callNative(() => native().checkOptions(encodeDriverOptions(rest, true)));
    return connect({ ...rest, cdpUrl });
  }
  if (sessionId) return browserbase({ ...options, sessionId }, true);
  throw new TypeError("attach needs a Stagehand 4, whose browser has a cdpUrl or a sessionId");
}

function expectType(type: "string" | "boolean" | "object", options: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(options)) {
    if (value !== undefined && typeof value !== type) throw new TypeError(`${name} must be of type ${type}`);
  }
}

/** The SDK would silently leave out a value that JSON cannot hold. */
function expectJson(path: string, value: unknown): void {
  const kind = lossyKind(value);
  if (kind) throw new TypeError(`${path} cannot be a ${kind}`);
  if (typeof value !== "object") return;
  for (const [key, part] of Object.entries(value ?? {})) expectJson(`${path}.${key}`, part);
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

async function connectUrlOf(api: Browserbase, sessionId: string, shared: boolean): Promise<string> {
  const { connectUrl, status, keepAlive } = await api.sessions.retrieve(encodeURIComponent(sessionId));
  const refusal = `The Browserbase session ${sessionId} cannot be joined`;
  if (!connectUrl) throw new Error(`${refusal}: it is ${status}.`);
  if (shared && !keepAlive) throw new Error(`${refusal}: close() would end it. Create it with keepAlive.`);
  return connectUrl;
}

/** Only a 429 is retried. The SDK would also retry timeouts and server errors, each of which may leave a session. */
async function createOnce(
  api: Browserbase,
  params: Browserbase.SessionCreateParams,
): Promise<Browserbase.SessionCreateResponse> {
  // The tag finds a session whose reply was lost. It also keeps the SDK from taking `{ timeout }` for request options.
  const tag = randomUUID();
  const tagged = { ...params, userMetadata: { ...params.userMetadata, followspot: tag } };
  for (let attempt = 0; ; attempt++) {
    try {
      return await api.sessions.create(tagged, { maxRetries: 0 });
    } catch (error) {
      const { status = 500, headers } = error as { status?: number; headers?: Record<string, string> };
      if (status >= 500 || status === 408 || status === 409) await releaseTagged(api, tag);
      const delay = retryDelay(headers?.["retry-after"], attempt);
      if (status !== 429 || attempt === MAX_RETRIES || delay > MAX_RETRY_DELAY_MS) throw error;
      await sleep(delay);
    }
  }
}

async function releaseTagged(api: Browserbase, tag: string): Promise<void> {
  try {
    const found = await api.sessions.list({ q: `user_metadata['followspot']:'${tag}'` }, { timeout: 10_000 });
    const ours = found.filter(({ userMetadata }) => userMetadata?.["followspot"] === tag);
    await Promise.all(ours.map((session) => release(api, session)));
  } catch (error) {
    warn(`A Browserbase session with the metadata followspot: ${tag} may be running`, error);
  }
}

async function release(api: Browserbase, { id, projectId }: Browserbase.Session): Promise<void> {
  await api.sessions
    .update(id, { status: "REQUEST_RELEASE", projectId }, { timeout: 10_000 })
    .catch((error: unknown) => warn(`The Browserbase session ${id} was not released`, error));
}

function warn(what: string, error: unknown): void {
  process.emitWarning(`${what}: ${String(error)}`, "FollowspotWarning");
}

/** The browser names a file after its download's id, and Browserbase lists it a moment after it is saved. */
function downloadsOf(api: Browserbase, sessionId: string): FetchDownload {
  return async ({ id, path, timeout }) => {
    const signal = AbortSignal.timeout(Math.round(timeout));
    for (;;) {
      const query = { sessionId, filename: id };
      const listed = (await api.get("/v1/downloads", { query, signal })) as {
        downloads: { id: string; filename: string }[];
      };
      const stored = listed.downloads.find(({ filename }) => filename === id);
      if (stored) {
        const request = { headers: { Accept: "application/octet-stream" }, signal };
        const { body } = await api
          .get(`/v1/downloads/${encodeURIComponent(stored.id)}`, request)
          .asResponse();
        return writeFile(path, body as AsyncIterable<Uint8Array>, { signal });
      }
      await sleep(DOWNLOAD_POLL_MS, undefined, { signal });
    }
  };
}
