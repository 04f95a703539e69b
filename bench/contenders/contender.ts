import type { BrowserArguments, BrowserMember } from "openai/helpers/browser";
import type { Column } from "../measure.js";

type Arguments<M extends BrowserMember> = Omit<BrowserArguments<M>, "tab_id" | "filter">;

/** The toolset's members, each done in a contender's own best way. Images come back as base64. */
export type Members = { [M in BrowserMember]?: (args: Arguments<M>) => Promise<unknown> };

/** One way to drive a browser. Each has a Chromium process of its own, from the same binary. */
export interface Contender {
  name: Column;
  /** `read_page` is a whole read. `switch_tab` goes to the other of two tabs; `close_tab` closes the newer. */
  members: Members;
  /** The ref of the control with this label, in the contender's own read. */
  ref(read: string, label: string): string | undefined;
  /** The value of an expression in the active page. Checks ask the page with this; it is never timed. */
  evaluate(expression: string): Promise<unknown>;
  close(): Promise<unknown>;
}

export const VIEWPORT = { width: 1280, height: 720 };

/** Keeps a peer's Chromium from making background requests. followspot passes these itself. */
export const FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-quic",
  "--no-first-run",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

export async function call<M extends BrowserMember>(
  who: Contender,
  member: M,
  args: Arguments<M>,
): Promise<string> {
  const work: Members[M] = who.members[member];
  if (!work) throw new Error(`${who.name} has no ${member}`);
  return String(await work(args));
}

/** Loads a page to its last image, and gives a way to look up its refs. */
export async function open(who: Contender, url: string): Promise<(label: string) => Promise<string>> {
  await call(who, "navigate", { url });
  await until(who, `document.readyState === "complete"`);
  let read: string | undefined;
  return async (label) => refOf(who, (read ??= await call(who, "read_page", {})), label);
}

export function refOf(who: Contender, read: string, label: string): string {
  const ref = who.ref(read, label);
  if (!ref) throw new Error(`wrong result: no ref for ${label}`);
  return ref;
}

/** Waits up to 5 s for an expression to be true in the page. */
export async function until(who: Contender, expression: string): Promise<void> {
  const deadline = performance.now() + 5000;
  while ((await who.evaluate(expression)) !== true) {
    if (performance.now() > deadline) throw new Error(`wrong result: never true: ${expression}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** Both peers write a control as `role "label" [ref=e1]`, and search by reading the whole page. */
export const ariaOutline = {
  ref: (read: string, label: string): string | undefined =>
    read
      .split("\n")
      .filter((line) => line.includes(` "${label}"`) || line.includes(` " ${label}"`))
      .map((line) => /ref=(\w+)/.exec(line)?.[1])
      .find(Boolean),
  find: (read: string, query: string): string =>
    read
      .split("\n")
      .filter((line) => line.includes(query))
      .join("\n"),
};
