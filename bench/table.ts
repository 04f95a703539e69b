// Results as markdown.
import { COLUMNS, type Comparison, type Figure, PEERS, type Result } from "./measure.js";

export function number(value: number): string {
  return value.toLocaleString(
    "en",
    value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );
}

function markdown(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** How many times as fast as the fastest peer followspot is. */
function ratio({ times }: Comparison): string {
  const ours = times.followspot;
  const peers = PEERS.map((peer) => times[peer]).filter((time) => typeof time === "number");
  return typeof ours === "number" && peers.length > 0 ? `${(Math.min(...peers) / ours).toFixed(2)}x` : "";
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
    ["Work (median ms)", ...columns, "Against the fastest peer"],
    rows.map((row) => [row.name, ...columns.map((column) => cell(row.times[column])), ratio(row)]),
  );
  return [table, failures.join("\n")];
}

function figures(rows: Figure[]): string {
  return markdown(
    ["Measure", "Result"],
    rows.map(({ name, figure, failed }) => [name, failed ? `**failed**: ${figure}` : figure]),
  );
}

export function tables(results: Result[]): string {
  const compared = results.filter((result) => "times" in result);
  const others = results.filter((result) => "figure" in result);
  const parts = [...(compared.length > 0 ? comparisons(compared) : []), others.length > 0 && figures(others)];
  return parts.filter(Boolean).join("\n\n");
}
