// One browser on one application. Calls go through the SDK's toolset, and `judge` checks every action.
import type { BrowserArguments, BrowserMember } from "openai/helpers/browser";
import { vi } from "vitest";
import { refIn, type Tools } from "../../support/tools.js";
import { type Effect, judge } from "./judge.js";
import type { Observer } from "./observer.js";
import type { Relay } from "./relay.js";

/** Reads the application's state. A string is an expression for the observer to evaluate in the page. */
type Read = string | (() => unknown);
type Goal = Omit<Effect, "read"> & { read: Read };
type Point = { x: number; y: number };

/** The step must bring the state to `expected`. */
export const becomes = (read: Read, expected: unknown = true): Goal => ({
  read,
  expected,
  possible: true,
});

/** The step must fail, and the state must not become `expected`. */
export const never = (read: Read, expected: unknown = true): Goal => ({
  ...becomes(read, expected),
  possible: false,
});

/** An expression for whether the page displays a text. */
export const shows = (text: string): string => `document.body.innerText.includes(${JSON.stringify(text)})`;

const ROLE = /^(button|checkbox|combobox|file|link|menuitem|option|radio|select|slider|tab|textbox)\b/;
const START_TIMEOUT = 40_000;

/** A query is words for `find`. If the first is a role, the match must have that role. */
export class Session {
  constructor(
    private readonly tools: Tools,
    private readonly relay: Relay,
    private readonly observer: Observer,
    /** The contents of the files that `upload_file` may send, by name. */
    private readonly grants: Map<string, string>,
  ) {}

  /** Evaluates an expression in the page, without the driver. */
  observe(expression: string): Promise<any> {
    return this.observer.evaluate(this.relay.origin, expression);
  }

  /** The number of tabs that show the application. */
  async tabCount(): Promise<number> {
    return (await this.observer.tabs(this.relay.origin)).length;
  }

  /** Waits for a state that the application reaches by itself. */
  async until(read: Read, timeout = START_TIMEOUT): Promise<void> {
    const holds = () => Promise.resolve(this.#reader(read)()).catch(() => false);
    await vi.waitUntil(holds, { timeout, interval: 100 });
  }

  step<M extends BrowserMember>(member: M, args: Partial<BrowserArguments<M>>, goal: Goal): Promise<string> {
    const effect = { ...goal, read: this.#reader(goal.read) };
    return judge(
      `${member} ${JSON.stringify(args)}`,
      () => this.tools.call(member, args),
      effect,
      this.relay,
    );
  }

  navigate(path: string, goal: Goal): Promise<string> {
    return this.step("navigate", { url: this.relay.origin + path }, goal);
  }

  async click(query: string, goal: Goal): Promise<string> {
    return this.step("click", { target: await this.ref(query) }, goal);
  }

  /** With a null query, types at the caret. */
  async type(query: string | null, text: string, goal: Goal): Promise<string> {
    return this.step("type", { target: query && (await this.ref(query)), text }, goal);
  }

  async select(query: string, values: string[], goal: Goal): Promise<string> {
    return this.step("select_option", { target: await this.ref(query), values }, goal);
  }

  key(key: string, goal: Goal): Promise<string> {
    return this.step("key", { keys: [key] }, goal);
  }

  drag(from: Point, to: Point, goal: Goal): Promise<string> {
    return this.step("drag_path", { path: [from, to], keys: [] }, goal);
  }

  /** Clicks the control that asks for a file, and sends one. Only the file's arrival shows that the click worked. */
  async upload(query: string, name: string, content: string, goal: Goal): Promise<string> {
    this.grants.set(name, content);
    await this.tools.ok("click", { target: await this.ref(query) });
    return this.step("upload_file", { grant_id: name }, goal);
  }

  async ref(query: string): Promise<string> {
    return refIn(await this.#match(query));
  }

  /** The point that `find` gives for a match. */
  async point(query: string): Promise<Point> {
    const match = await this.#match(query);
    const [, x, y] = /\((\d+), ?(\d+)\)/.exec(match.replaceAll(/"[^"]*"/g, "")) ?? [];
    if (!x) throw new Error(`find gave no point: ${match}`);
    return { x: Number(x), y: Number(y) };
  }

  /** The first line of `find` that has every word of the query. It is asked again while the page renders. */
  #match(query: string): Promise<string> {
    const role = ROLE.exec(query)?.[0];
    const name = query.replace(ROLE, "").trim() || query;
    const words = name.toLowerCase().split(" ");
    const fits = (line: string): boolean =>
      new RegExp(`^\\[e\\d+\\] ${role ? `${role}\\b` : ""}`).test(line) &&
      words.every((word) => line.toLowerCase().includes(word));
    const search = async (): Promise<string> => {
      const found = await this.tools.ok("find", { query: name });
      const line = found.split("\n").find(fits);
      if (!line) throw new Error(`find has no match for "${query}":\n${found}`);
      return line;
    };
    return vi.waitFor(search, { timeout: 10_000, interval: 200 });
  }

  #reader(read: Read): () => unknown {
    return typeof read === "string" ? () => this.observe(read) : read;
  }
}
