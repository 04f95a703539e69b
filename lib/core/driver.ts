import type { NativeDriver } from "../../native/index.cjs";
import type { StorageState } from "../generated/browser.js";
import type { Report } from "../generated/state.js";
import {
  attach,
  type AttachOptions,
  browserbase,
  type BrowserbaseOptions,
  type StagehandLike,
} from "./browserbase.js";
import { connect, type Connection, isolate, launch } from "./connection.js";
import { callNative } from "./errors.js";
import type { ConnectOptions, DriverOptions, LaunchOptions } from "./options.js";
import { traced, type TracedCall } from "./tracing.js";

/** One call of a tool. */
export interface ToolCall extends TracedCall {
  args: object;
  /** Whether an action's result may say what it changed in the page. */
  reportChanges?: boolean;
  /** The observation's `sequence` when `confirm` was asked. The call is refused if its document is newer. */
  approvedAt?: number;
}

/** A real browser, with no tie to any SDK. Close it when done. */
export class Driver implements AsyncDisposable {
  /** @internal */
  readonly handle: NativeDriver;
  /** @internal The runs that are recording this driver. */
  readonly runs = new Set<{ settle(): Promise<void>; stopWatching(): void }>();
  /** @internal Runs after each call, before it resolves. */
  afterCall: (() => Promise<void>) | undefined;
  /** Private, since its options may hold secrets that `console.log(driver)` must not print. */
  readonly #connection: Connection;
  #closed: Promise<void> | undefined;

  /** @internal */
  constructor(connection: Connection) {
    this.#connection = connection;
    this.handle = connection.handle;
  }

  static async launch(options: LaunchOptions = {}): Promise<Driver> {
    return new Driver(await launch(options));
  }

  static async connect(options: ConnectOptions): Promise<Driver> {
    return new Driver(await connect(options));
  }

  static async browserbase(options: BrowserbaseOptions = {}): Promise<Driver> {
    return new Driver(await browserbase(options));
  }

  static async attach(stagehand: StagehandLike, options: AttachOptions = {}): Promise<Driver> {
    return new Driver(await attach(stagehand, options));
  }

  async isolated(options: DriverOptions = {}): Promise<Driver> {
    return new Driver(await this.isolate(options));
  }

  /** @internal */
  protected isolate(options: DriverOptions): Promise<Connection> {
    return isolate(this.#connection, options);
  }

  /** The id of a launched browser's process. */
  get pid(): number | undefined {
    return this.handle.pid ?? undefined;
  }

  /** The id of a Browserbase session. */
  get sessionId(): string | undefined {
    return this.#connection.sessionId;
  }

  /** @internal The tabs and the latest changes, from memory. */
  report(): Report {
    return JSON.parse(this.handle.state()) as Report;
  }

  /** Cookies and local storage, in Playwright's format, for the `storageState` option. */
  async storageState(): Promise<StorageState> {
    return JSON.parse(await callNative(() => this.handle.storageState())) as StorageState;
  }

  /** @internal `decode` turns Rust's result or error into an SDK's own, inside the call's span. */
  call<T>(call: ToolCall, decode: (result: Promise<string>) => Promise<T>): Promise<T> {
    const { member, args, signal, callId, reportChanges = false, approvedAt } = call;
    const work = (): Promise<T> =>
      decode(
        callNative(
          (cancel) =>
            this.handle.call(member, JSON.stringify(args), reportChanges, callId, approvedAt, cancel),
          signal,
        ).finally(this.afterCall),
      );
    const { tracer } = this.#connection.options;
    if (!tracer) return work();
    const named = (args as { tab_id?: string | null }).tab_id;
    const tabId = this.report().tabs.find((tab) => (named ? tab.id === named : tab.active))?.id;
    return traced(tracer, call, tabId, work);
  }

  /** Ends a launched browser, or leaves a connected one as it was. It may be called again. */
  close(): Promise<void> {
    // Otherwise the runs would record a lost browser.
    for (const run of this.runs) run.stopWatching();
    const { release } = this.#connection;
    return (this.#closed ??= Promise.all([this.handle.close(), release?.()]).then(() => {}));
  }

  /** The same as `close()`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
