// The ways to get a browser. Each checks the options, and resolves to a handle on a driver in Rust.
import pageScript from "followspot:page-script";
import type { NativeDriver } from "../../native/index.cjs";
import type { Lease, LeasePlan } from "./browserbase.js";
import { callNative } from "./errors.js";
import { native } from "./native.js";
import { callbacksOf, checkObject, encodeDriverOptions } from "./options.js";
import type { ConnectOptions, DriverOptions, FetchDownload, LaunchOptions } from "./options.js";

/** What a driver is built from. */
export interface Connection {
  handle: NativeDriver;
  options: DriverOptions;
  /** Set on Browserbase, for isolated drivers too. */
  fetchDownload?: FetchDownload;
  lease?: Lease;
}

async function open(
  options: DriverOptions,
  start: NativeDriver["isolated"],
  fetchDownload?: FetchDownload,
): Promise<Connection> {
  checkObject(options);
  const handle = await callNative(() =>
    start(encodeDriverOptions(options, !!fetchDownload), pageScript, callbacksOf(options, fetchDownload)),
  );
  return { handle, options, fetchDownload };
}

export function launch(options: LaunchOptions): Promise<Connection> {
  return open(options, (...args) => native().launch(...args));
}

export async function connect(options: ConnectOptions, fetchDownload?: FetchDownload): Promise<Connection> {
  if (typeof options?.cdpUrl !== "string") throw new TypeError("cdpUrl must be a string");
  const { cdpUrl, ...rest } = options;
  return open(rest, (...args) => native().connect(cdpUrl, ...args), fetchDownload);
}

/** The options are checked first, so that no hosted session is paid for in vain. */
export async function connectLeased([options, acquire]: LeasePlan): Promise<Connection> {
  await callNative(() => native().checkOptions(encodeDriverOptions(options, true)));
  const lease = await acquire();
  try {
    return { ...(await connect({ ...options, cdpUrl: lease.cdpUrl }, lease.fetchDownload)), lease };
  } catch (error) {
    await lease.release?.();
    throw error;
  }
}

export function isolate({ handle, fetchDownload }: Connection, options: DriverOptions): Promise<Connection> {
  return open(options, (...args) => handle.isolated(...args), fetchDownload);
}
