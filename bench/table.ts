// Results as markdown.
import { COLUMNS, type Comparison, type Figure, PEERS, type Result } from "./measure.js";

/** A time this close to the bare commands' meets any goal. */
const AT_THE_FLOOR = 1.15;

export function number(value: number): string {
  return value.toLocaleString(
    "en",
    value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

function markdown(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

function verdict({ times, goal }: Comparison): [ratio: string, goal: string, met: string] {
  const ours = times.followspot;
  const peers = PEERS.map((peer) => times[peer]).filter((time) => typeof time === "number");
  const wanted = goal ? `${goal.fastest}x${goal.playwright ? ` (${goal.playwright}x Playwright)` : ""}` : "";
  if (typeof ours !== "number" || peers.length === 0) return ["", wanted, ""];

  const ratio = Math.min(...peers) / ours;
  const overPlaywright =
    goal?.playwright && typeof times.Playwright === "number" ? times.Playwright / ours : 0;
  const reached = `${ratio.toFixed(2)}x${overPlaywright ? ` (${overPlaywright.toFixed(2)}x)` : ""}`;
  if (!goal) return [reached, "", ""];
  if (ratio >= goal.fastest && overPlaywright >= (overPlaywright && (goal.playwright ?? 0))) {
    return [reached, wanted, "yes"];
  }
  const floor = times["bare CDP"];
  return [
    reached,
    wanted,
    typeof floor === "number" && ours <= floor * AT_THE_FLOOR ? "at the floor" : "**no**",
  ];
}

function comparisons(rows: Comparison[]): string[] {
  const columns = COLUMNS.filter((column) => rows.some(({ times }) => column in times));
  const cell = (time: number | string = ""): string =>
    typeof time === "number" ? number(time) : time && "failed";
  const failures = rows.flatMap(({ name, times }) =>
    Object.entries(times).flatMap(([who, time]) =>
      typeof time === "string" ? [`- ${who} failed "${name}": ${time.split("\n")[0]}`] : [],
    ),
  );
  const table = markdown(
    ["Work (median ms)", ...columns, "Against the fastest peer", "Goal", "Met"],
    rows.map((row) => [row.name, ...columns.map((column) => cell(row.times[column])), ...verdict(row)]),
  );
  return [table, failures.join("\n")];
}

function figures(rows: Figure[]): string {
  const met = (row: Figure): string => (row.met === undefined ? "" : row.met ? "yes" : "**no**");
  return markdown(
    ["Measure", "Result", "Goal", "Met"],
    rows.map((row) => [row.name, row.figure, row.goal ?? "", met(row)]),
  );
}

export function tables(results: Result[]): string {
  const compared = results.filter((result) => "times" in result);
  const others = results.filter((result) => "figure" in result);
  const parts = [...(compared.length > 0 ? comparisons(compared) : []), others.length > 0 && figures(others)];
  return parts.filter(Boolean).join("\n\n");
}
