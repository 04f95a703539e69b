// Runs as lines for a terminal: what the command line and a failed test print.
import { relative, resolve } from "node:path";
import { styleText } from "node:util";
import type { Flag, Step } from "../generated/recorder.js";

type Style = Parameters<typeof styleText>[0];

/** Styles text, or returns it as it is. */
export type Color = (style: Style, text: string) => string;

export const noColor: Color = (_, text) => text;

/** Colour only on a terminal that wants it. */
export function colorFor(stream: NodeJS.WriteStream): Color {
  return stream.isTTY && stream.hasColors()
    ? (style, text) => styleText(style, text, { validateStream: false })
    : noColor;
}

/** Escapes the characters with which a page could drive a terminal, or reorder what it shows. */
export function escapeControls(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Untrusted text as one line, so that it cannot pose as another. */
export function oneLine(text: string, limit = 200): string {
  const chars = [...text.replace(/\s+/g, " ").trim()];
  return escapeControls(chars.length > limit ? `${chars.slice(0, limit - 1).join("")}…` : chars.join(""));
}

function subject({ kind, url, targetText, targetSelector, request }: Step): string {
  if (request) return `${request.method} ${request.url}`;
  return (kind === "navigate" ? url : targetText || targetSelector || url) ?? "";
}

export function flagLine({ severity, type, message, evidence }: Flag, color: Color = noColor): string {
  const label = color(
    severity === "low" ? "dim" : severity === "medium" ? "yellow" : "red",
    `${severity} ${type}`,
  );
  return `${label}: ${oneLine(message)}${evidence ? ` [${oneLine(evidence)}]` : ""}`;
}

/** A step, with its error and flags below it. */
export function stepLines(step: Step, startedAt: number, color: Color = noColor): string {
  const seconds = `${(Math.max(0, step.timestamp - startedAt) / 1000).toFixed(1)}s`;
  const head = `${String(step.index).padStart(4)} ${seconds.padStart(7)}`;
  const below = [
    ...(step.error ? [color("red", `failed: ${oneLine(step.error)}`)] : []),
    ...step.flags.map((flag) => `! ${flagLine(flag, color)}`),
  ];
  return [
    `${color("dim", head)}  ${color("cyan", step.kind.padEnd(15))} ${oneLine(subject(step))}`.trimEnd(),
    ...below.map((line) => `${" ".repeat(head.length + 2)}${line}`),
  ].join("\n");
}

function quoted(word: string): string {
  if (/^[\w./:\\-]+$/.test(word) && (process.platform === "win32" || !word.includes("\\"))) return word;
  return escapeControls(process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`);
}

/** The commands that open the run in this folder, in the terminal and in Steplight's viewer. */
export function viewCommands(id: string, runDir: string): { show: string; view: string } {
  const runs = resolve(runDir, "..");
  const near = relative(".", runs) || ".";
  const usual = runs === resolve(process.env.STEPLIGHT_DIR || ".steplight/runs");
  const dir = usual ? "" : ` --dir ${quoted(/^(\.\.|-)/.test(near) ? runs : near)}`;
  return { show: `npx followspot show ${quoted(id)}${dir}`, view: `npx steplight view${dir}` };
}
