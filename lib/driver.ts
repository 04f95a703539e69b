import pageScript from "followspot:page-script";
import type { BrowserArguments, BrowserState } from "openai/helpers/browser";
import type { ComputerAction } from "openai/resources/responses/responses";
import type { NativeDriver } from "../native/index.cjs";
import {
  type AttachOptions,
  type BrowserbaseOptions,
  type Lease,
  type Plan,
  planAttach,
  planBrowserbase,
  type StagehandLike,
} from "./browserbase.js";
import { callNative } from "./errors.js";
import type { StorageState } from "./generated/browser.js";
import type { Report } from "./generated/state.js";
import { Images } from "./images.js";
import { type CallOptions, type DriverMember, type MemberResult, Members } from "./members.js";
import { native } from "./native.js";
import {
  callbacksOf,
  type ConnectOptions,
  type DriverOptions,
  encodeDriverOptions,
  type FetchDownload,
  type LaunchOptions,
} from "./options.js";
import { runsOf } from "./recorder/open-runs.js";
import { traced, type TracerLike } from "./tracing.js";

type Opener = (
  options: string,
  script: string,
  callbacks: ReturnType<typeof callbacksOf>,
) => Promise<NativeDriver>;

/** What a toolset adds to a call. */
interface ToolsetCall {
  /** An action may say what it changed in the page. */
  answers: boolean;
  /** The observation's `sequence` when `confirm` was asked. The call is refused if its document is newer. */
  approvedAt?: number | undefined;
}

/** The members that the SDK does not ask `confirm` about. */
const READS: ReadonlySet<DriverMember> = new Set([
  "read_page",
  "read_page_scoped",
  "get_page_text",
  "find",
  "screenshot",
  "zoom",
]);

const STRUCTURED: ReadonlySet<DriverMember> = new Set([
  "read_page_scoped",
  "read_diagnostics",
  "upload_file",
  "download_file",
]);

/** A real browser for the OpenAI SDK's browser toolset. Pass it to `createBrowserToolset`, and close it when done. */
export class FollowspotDriver extends Members implements AsyncDisposable {
  /** @internal */
  readonly handle: NativeDriver;
  /** @internal The call that a toolset has just approved, for the next member to claim. */
  approvedCall: string | undefined;
  /** @internal Runs after each call, before it resolves. */
  afterCall: (() => Promise<void>) | undefined;
  /** The number of the latest change that `state()` has reported, until a call claims it. */
  #reported: number | undefined;
  /** @internal */
  readonly images: Images;
  readonly #tracer: TracerLike | undefined;
  /** Set on Browserbase, for isolated drivers too. */
  #fetchDownload: FetchDownload | undefined;
  #lease: Lease | undefined;
  #closed: Promise<void> | undefined;

  private constructor(handle: NativeDriver, options: DriverOptions) {
    super();
    this.handle = handle;
    this.#tracer = options.tracer;
    this.images = new Images(options.screenshot ?? {}, options.timeouts?.action ?? 30_000);
  }

  static async #open(
    options: DriverOptions,
    open: Opener,
    fetchDownload?: FetchDownload,
  ): Promise<FollowspotDriver> {
    if (typeof options !== "object" || options === null || Array.isArray(options)) {
      throw new TypeError("The options must be an object");
    }
    const handle = await callNative(() =>
      open(encodeDriverOptions(options, !!fetchDownload), pageScript, callbacksOf(options, fetchDownload)),
    );
    const driver = new FollowspotDriver(handle, options);
    driver.#fetchDownload = fetchDownload;
    return driver;
  }

  /** Starts a local Chrome, Chromium or Edge. A wrong option is a `TypeError` that names it. */
  static launch(options: LaunchOptions = {}): Promise<FollowspotDriver> {
    return FollowspotDriver.#open(options, (...all) => native().launch(...all));
  }

  /** Joins a running browser and its tabs. `close()` leaves it running. */
  static async connect(options: ConnectOptions): Promise<FollowspotDriver> {
    if (typeof options?.cdpUrl !== "string") throw new TypeError("cdpUrl must be a string");
    const { cdpUrl, ...rest } = options;
    return FollowspotDriver.#open(rest, (...all) => native().connect(cdpUrl, ...all));
  }

  /** Drives a Browserbase session. One that this creates is released by `close()`. Needs `@browserbasehq/sdk`. */
  static async browserbase(options: BrowserbaseOptions = {}): Promise<FollowspotDriver> {
    return FollowspotDriver.#rent(planBrowserbase(options));
  }

  /** Joins the browser of a Stagehand 4. `close()` leaves both running. */
  static async attach(stagehand: StagehandLike, options: AttachOptions = {}): Promise<FollowspotDriver> {
    return FollowspotDriver.#rent(planAttach(stagehand, options));
  }

  static async #rent([options, obtain]: Plan): Promise<FollowspotDriver> {
    await callNative(() => native().checkOptions(encodeDriverOptions(options, true)));
    const lease = await obtain();
    try {
      const connect: Opener = (...all) => native().connect(lease.cdpUrl, ...all);
      const driver = await FollowspotDriver.#open(options, connect, lease.fetchDownload);
      driver.#lease = lease;
      return driver;
    } catch (error) {
      await lease.release?.();
      throw error;
    }
  }

  /**
   * Another driver in the same browser process, with cookies, tabs and domain lists of its own. It
   * inherits `proxy`, `userAgent` and `locale`, and `allowedDomains` unless it is given its own. Its `blockedDomains` add to these.
   */
  isolated(options: DriverOptions = {}): Promise<FollowspotDriver> {
    return FollowspotDriver.#open(options, (...all) => this.handle.isolated(...all), this.#fetchDownload);
  }

  /** The id of a launched browser's process. */
  get pid(): number | undefined {
    return this.handle.pid ?? undefined;
  }

  /** The id of a Browserbase session. */
  get sessionId(): string | undefined {
    return this.#lease?.sessionId;
  }

  /** The tabs and the latest changes, from memory. It never throws. */
  state(): BrowserState {
    const report = JSON.parse(this.handle.state()) as Report;
    this.#reported = report.observation.sequence;
    return report;
  }

  /** Cookies and local storage, in Playwright's format, for the `storageState` option. */
  async storageState(): Promise<StorageState> {
    return JSON.parse(await callNative(() => this.handle.storageState())) as StorageState;
  }

  /**
   * @internal Without `toolset`, the call is direct or from a toolset that the application built. The
   * SDK always passes `signal`, and its `confirm` has judged the latest `state()`.
   */
  async perform<M extends DriverMember>(
    member: M,
    args: BrowserArguments<M>,
    options?: CallOptions,
    toolset?: ToolsetCall,
  ): Promise<MemberResult<M>> {
    const approvedAt = options && "signal" in options && !READS.has(member) ? this.#reported : undefined;
    return this.#call(member, args, options?.signal, toolset ?? { answers: false, approvedAt }, (text) => {
      if (member === "screenshot" || member === "zoom")
        return this.images.present(member, text, options?.signal);
      return STRUCTURED.has(member) ? JSON.parse(text) : text;
    });
  }

  /** @internal An action of the computer toolset. A screenshot resolves to its data URL. */
  operate(action: ComputerAction, options?: CallOptions): Promise<string> {
    return this.#call("computer", { action }, options?.signal, { answers: false }, (text) => text);
  }

  #call<T>(
    member: string,
    args: object,
    signal: AbortSignal | undefined,
    { answers, approvedAt }: ToolsetCall,
    decode: (text: string) => T | Promise<T>,
  ): Promise<T> {
    const callId = this.approvedCall;
    this.approvedCall = this.#reported = undefined;
    const work = async (): Promise<T> =>
      decode(
        await callNative(
          (cancel) => this.handle.call(member, JSON.stringify(args), answers, callId, approvedAt, cancel),
          signal,
        ).finally(this.afterCall),
      );
    if (!this.#tracer) return work();
    const named = (args as { tab_id?: string | null }).tab_id;
    const tabId = (JSON.parse(this.handle.state()) as Report).tabs.find((tab) =>
      named ? tab.id === named : tab.active,
    )?.id;
    return traced(this.#tracer, { member, tabId, callId, signal }, work);
  }

  /** Ends a launched browser, or leaves a connected one as it was. It may be called again. */
  close(): Promise<void> {
    // A browser that the application closes has not been lost.
    for (const run of runsOf(this)) run.stopWatching();
    const release = this.#lease?.kept ? undefined : this.#lease?.release;
    return (this.#closed ??= Promise.all([this.handle.close(), this.images.release(), release?.()]).then(
      () => {},
    ));
  }

  /** The same as `close()`, for `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
