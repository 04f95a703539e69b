// The SDK's members as methods. Each crosses to Rust once.
import type { BrowserArguments, BrowserMember, BrowserResult } from "openai/helpers/browser";
import { Driver } from "../core/driver.js";

/** What the SDK passes to a member beside its arguments. */
export interface CallOptions {
  /** Cancels the call, which then rejects with the signal's reason. */
  signal?: AbortSignal | undefined;
}

/** Every member but `list_tabs`, which the SDK answers from `state()`. */
export type DriverMember = Exclude<BrowserMember, "list_tabs">;

/** The members that return the page's text. */
export const READ_MEMBERS: readonly DriverMember[] = [
  "read_page",
  "read_page_scoped",
  "get_page_text",
  "find",
];

/** What a member resolves to. */
export type MemberResult<M extends DriverMember> =
  string extends BrowserResult<M> ? string : BrowserResult<M>;

/** A member, with the SDK's own arguments. */
export type Member<M extends DriverMember> = (
  args: BrowserArguments<M>,
  options?: CallOptions,
) => Promise<MemberResult<M>>;

/** The members of a driver. The SDK's toolset calls them; an application seldom does. */
export abstract class Members extends Driver {
  /** @internal */
  abstract perform<M extends DriverMember>(
    member: M,
    args: BrowserArguments<M>,
    options?: CallOptions,
  ): Promise<MemberResult<M>>;

  #member<M extends DriverMember>(member: M): Member<M> {
    return (args, options) => this.perform(member, args, options);
  }

  /** Opens a URL, or goes `back`, `forward` or `reload`. */
  readonly navigate: Member<"navigate"> = this.#member("navigate");
  /** Reads text and controls, from the scroll position on. */
  readonly read_page: Member<"read_page"> = this.#member("read_page");
  /** Lists the page's sections, or reads one. */
  readonly read_page_scoped: Member<"read_page_scoped"> = this.#member("read_page_scoped");
  /** Reads the visible text alone. */
  readonly get_page_text: Member<"get_page_text"> = this.#member("get_page_text");
  /** Searches the whole page for controls and text. */
  readonly find: Member<"find"> = this.#member("find");
  /** Waits for a text to be visible. */
  readonly wait_for: Member<"wait_for"> = this.#member("wait_for");
  /** Clicks an element, once nothing covers it. */
  readonly click: Member<"click"> = this.#member("click");
  /** Clicks at a point of the viewport. */
  readonly click_at: Member<"click_at"> = this.#member("click_at");
  /** Moves the mouse over an element. */
  readonly hover: Member<"hover"> = this.#member("hover");
  /** Moves the mouse to a point of the viewport. */
  readonly hover_at: Member<"hover_at"> = this.#member("hover_at");
  /** Drags through points of the viewport. */
  readonly drag_path: Member<"drag_path"> = this.#member("drag_path");
  /** Replaces what a field holds, or types at the caret. */
  readonly type: Member<"type"> = this.#member("type");
  /** Presses a chord, or several keys in turn. */
  readonly key: Member<"key"> = this.#member("key");
  /** Holds keys down for a time. */
  readonly hold_keys: Member<"hold_keys"> = this.#member("hold_keys");
  /** Chooses in a select, a combobox or a listbox. */
  readonly select_option: Member<"select_option"> = this.#member("select_option");
  /** Checks or unchecks a checkbox, switch or radio button. */
  readonly set_checked: Member<"set_checked"> = this.#member("set_checked");
  /** Scrolls the page, or the pane under the mouse. */
  readonly scroll: Member<"scroll"> = this.#member("scroll");
  /** Scrolls an element or a text into view. */
  readonly scroll_to: Member<"scroll_to"> = this.#member("scroll_to");
  /** Captures the viewport. */
  readonly screenshot: Member<"screenshot"> = this.#member("screenshot");
  /** Captures a region of the viewport at twice its size. */
  readonly zoom: Member<"zoom"> = this.#member("zoom");
  /** Opens a tab and makes it the active one. */
  readonly new_tab: Member<"new_tab"> = this.#member("new_tab");
  /** Makes a tab the active one. */
  readonly switch_tab: Member<"switch_tab"> = this.#member("switch_tab");
  /** Closes a tab. */
  readonly close_tab: Member<"close_tab"> = this.#member("close_tab");
  /** Runs a script in the page's own world. */
  readonly run_script: Member<"run_script"> = this.#member("run_script");
  /** Reads a tab's latest console or network lines. */
  readonly read_diagnostics: Member<"read_diagnostics"> = this.#member("read_diagnostics");
  /** Puts a granted file in a file input. */
  readonly upload_file: Member<"upload_file"> = this.#member("upload_file");
  /** Hands a finished download to the application. */
  readonly download_file: Member<"download_file"> = this.#member("download_file");
}
