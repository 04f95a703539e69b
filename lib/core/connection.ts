// Starts or joins a browser, and resolves to a handle on its driver in Rust.
import type { NativeDriver } from "../../native/index.cjs";
import { callNative } from "./errors.js";
import { native } from "./native.js";
import { callbacksOf, checkObject, encodeDriverOptions } from "./options.js";
import type { ConnectOptions, DriverOptions, FetchDownload, LaunchOptions } from "./options.js";
import { driverScripts } from "./page-scripts.js";

/** What a driver is built from. */
export interface Connection {
  handle: NativeDriver;
  options: DriverOptions;
  /** Set on Browserbase, for isolated drivers too. */
  fetchDownload?: FetchDownload;
  sessionId?: string;
  /** Ends a hosted session that is to end with the driver. It never rejects. */
  release?: () => Promise<void>;
}

async function open(
  options: DriverOptions,
  start: NativeDriver["isolated"],
  fetchDownload?: FetchDownload,
): Promise<Connection> {
  checkObject(options);
  const handle = await callNative(() =>
    start(encodeDriverOptions(options, !!fetchDownload), driverScripts, callbacksOf(options, fetchDownload)),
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

export function isolate({ handle, fetchDownload }: Connection, options: DriverOptions): Promise<Connection> {
  return open(options, (...args) => handle.isolated(...args), fetchDownload);
}
