import type { BrowserArguments, BrowserState } from "openai/helpers/browser";
import type { ComputerAction } from "openai/resources/responses/responses";
import {
  attach,
  type AttachOptions,
  browserbase,
  type BrowserbaseOptions,
  type StagehandLike,
} from "../core/browserbase.js";
import { connect, type Connection, launch } from "../core/connection.js";
import type { ToolCall } from "../core/driver.js";
import type { ConnectOptions, DriverOptions, LaunchOptions } from "../core/options.js";
import type { StorageState } from "../generated/browser.js";
import { Images } from "./images.js";
import { type CallOptions, type DriverMember, type MemberResult, Members, READ_MEMBERS } from "./members.js";
import { throwSdkError, toSdkResult, toSdkState } from "./results.js";

/** The members that the SDK does not ask `confirm` about. */
const UNCONFIRMED: readonly DriverMember[] = [...READ_MEMBERS, "screenshot", "zoom"];

/** A real browser for the OpenAI SDK's browser toolset. Pass it to `createBrowserToolset`, and close it when done. */
export class FollowspotDriver extends Members {
  /** @internal The call that a toolset has just approved, for the next member to claim. */
  approvedCall: string | undefined;
  /** The number of the latest change that `state()` has reported, until a call claims it. */
  #reported: number | undefined;
  /** @internal */
  readonly images: Images;

  private constructor(connection: Connection) {
    super(connection);
    const { screenshot, timeouts } = connection.options;
    this.images = new Images(screenshot ?? {}, timeouts?.action ?? 30_000);
  }

  static async #from(connection: Promise<Connection>): Promise<FollowspotDriver> {
    return new FollowspotDriver(await connection.catch(throwSdkError));
  }

  /** Starts a local Chrome, Chromium or Edge. A wrong option is a `TypeError` that names it. */
  static override launch(options: LaunchOptions = {}): Promise<FollowspotDriver> {
    return FollowspotDriver.#from(launch(options));
  }

  /** Joins a running browser and its tabs. `close()` leaves it running. */
  static override connect(options: ConnectOptions): Promise<FollowspotDriver> {
    return FollowspotDriver.#from(connect(options));
  }

  /** Drives a Browserbase session. One that this creates is released by `close()`. Needs `@browserbasehq/sdk`. */
  static override browserbase(options: BrowserbaseOptions = {}): Promise<FollowspotDriver> {
    return FollowspotDriver.#from(browserbase(options));
  }

  /** Joins the browser of a Stagehand 4. `close()` leaves both running. */
  static override attach(stagehand: StagehandLike, options: AttachOptions = {}): Promise<FollowspotDriver> {
    return FollowspotDriver.#from(attach(stagehand, options));
  }

  /**
   * Another driver in the same browser process, with cookies, tabs and domain lists of its own. It
   * inherits `proxy`, `userAgent` and `locale`, and `allowedDomains` unless it is given its own. Its `blockedDomains` add to these.
   */
  override isolated(options: DriverOptions = {}): Promise<FollowspotDriver> {
    return FollowspotDriver.#from(this.isolate(options));
  }

  /** The tabs and the latest changes, from memory. It never throws. */
  state(): BrowserState {
    const report = this.report();
    this.#reported = report.log.sequence;
    return toSdkState(report);
  }

  override storageState(): Promise<StorageState> {
    return super.storageState().catch(throwSdkError);
  }

  /**
   * @internal Without `toolset`, the call is direct or from a toolset that the application built. The
   * SDK always passes `signal`, and its `confirm` has judged the latest `state()`.
   */
  async perform<M extends DriverMember>(
    member: M,
    args: BrowserArguments<M>,
    options?: CallOptions,
    toolset?: Pick<ToolCall, "reportChanges" | "approvedAt">,
  ): Promise<MemberResult<M>> {
    const signal = options?.signal;
    const approvedAt =
      options && "signal" in options && !UNCONFIRMED.includes(member) ? this.#reported : undefined;
    const call = { member, args, signal, callId: this.#claimApproval(), ...(toolset ?? { approvedAt }) };
    return this.call(call, async (result) => {
      const text = await result.catch(throwSdkError);
      return toSdkResult(member, text, this.images, signal) as MemberResult<M>;
    });
  }

  /** @internal An action of the computer toolset. A screenshot resolves to its data URL. */
  performComputerAction(action: ComputerAction, options?: CallOptions): Promise<string> {
    const call = {
      member: "computer",
      args: { action },
      signal: options?.signal,
      callId: this.#claimApproval(),
    };
    return this.call(call, (result) => result.catch(throwSdkError));
  }

  /** An approval holds for one call. Returns that call's id. */
  #claimApproval(): string | undefined {
    const callId = this.approvedCall;
    this.approvedCall = this.#reported = undefined;
    return callId;
  }

  override async close(): Promise<void> {
    await Promise.all([super.close(), this.images.close()]);
  }
}
