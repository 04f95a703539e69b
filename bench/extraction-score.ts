// The article-extraction-benchmark's measure: shared runs of four words.

export interface Score {
  precision: number;
  recall: number;
}

const RUN = 4;

function shingles(text: string): Map<string, number> {
  const words = text.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const counts = new Map<string, number>();
  for (let at = 0; at < Math.max(words.length - RUN + 1, Math.min(words.length, 1)); at++) {
    const run = words.slice(at, at + RUN).join(" ");
    counts.set(run, (counts.get(run) ?? 0) + 1);
  }
  return counts;
}

const sum = (values: Iterable<number>): number => [...values].reduce((a, b) => a + b, 0);

/** One page. An empty extraction scores 0 on both counts. */
export function score(extracted: string, truth: string): Score {
  const [found, wanted] = [shingles(extracted), shingles(truth)];
  const shared = sum([...found].map(([run, count]) => Math.min(count, wanted.get(run) ?? 0)));
  return { precision: shared / (sum(found.values()) || 1), recall: shared / (sum(wanted.values()) || 1) };
}

/** Precision and recall are each averaged over the pages, and F1 is taken of the two averages. */
export function summarize(scores: Score[]): Score & { f1: number } {
  const precision = sum(scores.map((one) => one.precision)) / scores.length;
  const recall = sum(scores.map((one) => one.recall)) / scores.length;
  return { precision, recall, f1: (2 * precision * recall) / (precision + recall || 1) };
}
