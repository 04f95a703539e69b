import {
  BROWSER_MEMBERS,
  type BrowserConfirmContext,
  type BrowserDriver,
  type BrowserMember,
  type BrowserOptions,
  type BrowserReadOptions,
  BrowserToolset,
} from "openai/helpers/browser";
import { FollowspotDriver } from "./driver.js";
import { fromNative } from "../core/errors.js";
import { type CallOptions, type DriverMember, READ_MEMBERS } from "./members.js";
import { checkNames } from "../core/options.js";
import { throwSdkError } from "./results.js";

/** The SDK's own toolset options, with `confirm` and `urlPolicy` made optional. */
export type ToolsetOptions = (BrowserOptions & { confirmReads?: undefined }) | BrowserReadOptions;

type Confirm = NonNullable<BrowserOptions["confirm"]>;
type UrlPolicy = NonNullable<BrowserOptions["urlPolicy"]>;

/** Members that only the application may approve. */
const SENSITIVE: readonly BrowserMember[] = [
  "run_script",
  "upload_file",
  "download_file",
  "read_diagnostics",
];
/** Members that take coordinates. With one of them on, `find` gives each match's point. */
const POINTING: readonly BrowserMember[] = ["click_at", "hover_at", "drag_path"];
const OPTIONS = ["members", "additionalMembers", "confirm", "confirmReads", "urlPolicy", "onDiagnostic"];

function checkUrl(driver: FollowspotDriver, context: BrowserConfirmContext | undefined, url: string): string {
  try {
    return driver.handle.checkAddress(url, context?.member === "navigate" ? context.arguments.tab_id : "");
  } catch (error) {
    throwSdkError(fromNative(error));
  }
}

/** A `urlPolicy` that passes what the driver's domain lists do, for a toolset that you build yourself. */
export function makeUrlPolicy(driver: FollowspotDriver): UrlPolicy {
  return (context, url) => {
    try {
      return Boolean(checkUrl(driver, context, url));
    } catch {
      return false;
    }
  };
}

/** A `confirm` that approves every member but `run_script`, `upload_file`, `download_file` and `read_diagnostics`. */
export function defaultConfirm(driver: FollowspotDriver): Confirm {
  return ({ member, call_id }) => {
    if (SENSITIVE.includes(member)) return false;
    driver.approvedCall = call_id;
    return true;
  };
}

function checkOptions(driver: unknown, options: ToolsetOptions): void {
  if (!(driver instanceof FollowspotDriver)) {
    throw new TypeError("createBrowserToolset takes a FollowspotDriver. Was `launch` awaited?");
  }
  checkNames("options", options, OPTIONS);
  for (const [name, value] of Object.entries(options)) {
    const isList = /members|Reads/i.test(name);
    if (value !== undefined && (isList ? !Array.isArray(value) : typeof value !== "function")) {
      throw new TypeError(`${name} must be ${isList ? "an array of member names" : "a function"}`);
    }
    const unknown: unknown = isList
      ? value?.find((member: BrowserMember) => !BROWSER_MEMBERS.includes(member))
      : undefined;
    if (unknown !== undefined) throw new TypeError(`${name} holds ${String(unknown)}, which is not a member`);
  }
  const selected = options.members ?? options.additionalMembers ?? [];
  const needsConfirm = options.confirmReads
    ? "confirmReads"
    : selected.find((member) => SENSITIVE.includes(member));
  if (needsConfirm && !options.confirm) throw new TypeError(`${needsConfirm} needs a confirm callback`);
}

/**
 * The SDK's `BrowserToolset` over a driver. Actions answer with what they changed in the page, unless
 * `confirmReads` gates reads or no reading member is selected. Closing the toolset leaves the driver open.
 *
 * `urlPolicy` is asked after the domain lists have passed a URL, and gets it as it will be opened.
 */
export function createBrowserToolset(
  driver: FollowspotDriver,
  options?: BrowserOptions & { confirmReads?: undefined },
): BrowserToolset;
/** With `confirmReads`, `confirm` is also asked before those reads. */
export function createBrowserToolset(driver: FollowspotDriver, options: BrowserReadOptions): BrowserToolset;
/** For options of either kind. Only the two signatures above can type an inline `confirm`'s parameter. */
export function createBrowserToolset(driver: FollowspotDriver, options?: ToolsetOptions): BrowserToolset;
export function createBrowserToolset(driver: FollowspotDriver, options: ToolsetOptions = {}): BrowserToolset {
  checkOptions(driver, options);
  const reportChanges =
    !options.confirmReads?.length &&
    (!options.members || READ_MEMBERS.some((member) => options.members?.includes(member)));
  const selected = options.members ?? options.additionalMembers ?? [];
  const findOptions = { with_points: selected.some((member) => POINTING.includes(member)) };
  let approvedAt: number | undefined;
  const view: Record<string, unknown> & BrowserDriver = { state: () => driver.state() };
  for (const member of BROWSER_MEMBERS.filter((name): name is DriverMember => name in driver)) {
    Object.assign(view, {
      [member]: (args: object, call: CallOptions) => {
        const toolset = { reportChanges, approvedAt };
        approvedAt = undefined;
        return driver.perform(
          member,
          (member === "find" ? { ...args, ...findOptions } : args) as never,
          call,
          toolset,
        );
      },
    });
  }
  const ownConfirm = options.confirm;
  const confirm: Confirm = ownConfirm
    ? async (context, execution) => {
        const seen = (context.state ?? driver.state()).observation?.sequence;
        await Promise.all(Array.from(driver.runs, (run) => run.settle()));
        const approved = await ownConfirm(context, execution);
        if (approved === true) [driver.approvedCall, approvedAt] = [context.call_id, seen];
        return approved;
      }
    : defaultConfirm(driver);
  // Throwing, where the SDK would only say "declined", tells the model why.
  const urlPolicy: UrlPolicy = (context, url, execution) => {
    const checked = checkUrl(driver, context, url);
    return options.urlPolicy ? options.urlPolicy(context, checked, execution) : true;
  };
  return new BrowserToolset(view, { ...options, confirm, urlPolicy });
}
