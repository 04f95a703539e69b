// What the commands share: parsing, exit codes and output.
import { parseArgs } from "node:util";
import { escapeControls, colorFor } from "../recorder/timeline.js";

export const EXIT = { ok: 0, failed: 1, usage: 2 } as const;

/** A command takes its arguments and resolves to an exit code. */
export type Command = (args: string[]) => Promise<number>;

/** The command line is wrong. */
export class UsageError extends Error {}

export const text = { type: "string" } as const;
export const flag = { type: "boolean" } as const;

interface Parsed<T> {
  values: { [Name in keyof T]?: T[Name] extends typeof flag ? boolean : string } & { json?: boolean };
  positionals: string[];
}

/** Parses a command's own options and `--json`, and at most `most` other arguments. */
export function parse<T extends Record<string, typeof text | typeof flag>>(
  args: string[],
  options: T,
  most = 0,
): Parsed<T> {
  try {
    const parsed = parseArgs({ args, options: { ...options, json: flag }, allowPositionals: true });
    if (parsed.positionals.length > most)
      throw new Error(`Unexpected argument '${parsed.positionals[most]}'`);
    return parsed as Parsed<T>;
  } catch (error) {
    // Node goes on to explain `--`, which is never what was meant.
    throw new UsageError((error as Error).message.replace(/\. To specify a positional.*/s, ""));
  }
}

/** The value of an option that takes a positive whole number. */
export function count(name: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!/^[1-9]\d{0,8}$/.test(value))
    throw new UsageError(`--${name} takes a positive whole number, not '${value}'`);
  return Number(value);
}

/** The value of an option that takes one of a few words. */
export function choice<T extends string>(
  name: string,
  value: string | undefined,
  words: readonly T[],
): T | undefined {
  const word = words.find((candidate) => candidate === value);
  if (value !== word) throw new UsageError(`--${name} takes one of ${words.join(", ")}, not '${value}'`);
  return word;
}

export const color = colorFor(process.stdout);

export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

/** One line of JSON. `JSON.stringify` leaves the C1 controls as they are, and some terminals obey them. */
export function printJson(value: unknown): void {
  print(escapeControls(JSON.stringify(value)));
}

export function printError(message: string): void {
  process.stderr.write(`followspot: ${escapeControls(message)}\n`);
}
