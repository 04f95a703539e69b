// Chooses the next random call.
import type { BrowserMember } from "openai/helpers/browser";
import type { Random } from "./random.js";

/** The members beyond the default ones that the soak calls. */
export const ADDITIONAL: BrowserMember[] = [
  "click_at",
  "drag_path",
  "hold_keys",
  "read_page_scoped",
  "set_checked",
];

/** An agent closes tabs once it has this many tabs. */
const CROWD = 4;

export interface Situation {
  /** The refs in the latest answer that had any. Many are stale. */
  refs: string[];
  tabs: string[];
  addresses: [weight: number, url: string][];
}

export function nextCall(random: Random, { refs, tabs, addresses }: Situation): [BrowserMember, object] {
  const target = random.pick(refs) ?? "e1";
  const [url, tab_id] = [random.weighted(addresses), random.pick(tabs) ?? "t1"];
  const point = (): object => ({ x: random.below(700), y: random.below(300) });
  if (tabs.length >= CROWD) return ["close_tab", { tab_id }];
  return random.weighted<[BrowserMember, object]>([
    [12, ["navigate", { url }]],
    [12, ["read_page", { filter: random.pick(["all", "interactive"]) }]],
    [4, ["get_page_text", {}]],
    [2, ["read_page_scoped", { depth: 4 }]],
    [8, ["find", { query: random.pick(["Do it", "Name", "Size", "link", "\ud83d"]) }]],
    [2, ["wait_for", { text: random.pick(["Order", "Absent"]), timeout_ms: 200 }]],
    [18, ["click", { target }]],
    [3, ["hover", { target }]],
    [6, ["type", { target, text: random.pick(["Ada", "4242 4242 4242 4242", "half \ud83d", "a\nb"]) }]],
    [2, ["select_option", { target, values: ["M"] }]],
    [2, ["set_checked", { target, checked: true }]],
    [5, ["key", { keys: [random.pick(["Tab", "Enter", "Escape", "Control+A", "Nonsense"])] }]],
    [1, ["hold_keys", { keys: ["Shift", "a"], duration_ms: 50 }]],
    [3, ["scroll", { direction: random.pick(["up", "down"]), amount: 500 }]],
    [2, ["scroll_to", { target }]],
    [3, ["click_at", { ...point(), button: "left", click_count: 1, keys: [] }]],
    [1, ["drag_path", { path: [point(), point(), point()], keys: [] }]],
    [2, ["screenshot", {}]],
    [1, ["zoom", { region: [0, 0, 200, 100] }]],
    [1, ["new_tab", { url }]],
    [3, ["list_tabs", {}]],
    [3, ["switch_tab", { tab_id }]],
    [1, ["close_tab", { tab_id }]],
  ]);
}
