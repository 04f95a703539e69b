// One row for each member that acts, on the order form, and the whole task.
import type { BrowserMember } from "openai/helpers/browser";
import { call, type Contender, open, refOf, until, VIEWPORT } from "../contenders/contender.js";
import { type Bench, check, race, type Rows, timed } from "../measure.js";
import { FIELDS } from "../site.js";

/** What a contender is given for one round. */
interface Round {
  who: Contender;
  round: number;
  url: string;
  ref(label: string): Promise<string>;
}

/** One round's call, and how to tell that it worked: an expression for the page, or a test of the answer. */
interface Action {
  args?: object;
  page?: string;
  answer?: (answer: string) => boolean;
  after?: () => Promise<unknown>;
}

const either = <T>(round: number, even: T, odd: T): T => (round % 2 ? odd : even);

/** Whether base64 holds a PNG at least this wide. */
const isPng = (width: number) => (image: string) => {
  const head = Buffer.from(image.slice(0, 32), "base64");
  return head.toString("latin1", 1, 4) === "PNG" && head.readUInt32BE(16) >= width;
};

const closeTab = (who: Contender) => () => call(who, "close_tab", {});

export const ACTIONS = {
  navigate: ({ url, round }) => ({
    args: { url: `${url}?${round}` },
    page: `location.search === "?${round}" && clicks === 0`,
  }),
  click: async ({ ref, round }) => ({
    args: { target: await ref("Count") },
    page: `clicks === ${round + 1}`,
  }),
  async type({ ref, round }) {
    const text = `${round} Long Lane, `.padEnd(40, "abc ");
    return { args: { target: await ref("Street"), text }, page: `Street.value === "${text}"` };
  },
  async screenshot({ who, round }) {
    await who.evaluate(`void (tally.textContent = ${round})`);
    return { answer: isPng(VIEWPORT.width) };
  },
  zoom: () => ({ args: { region: [0, 0, 400, 300] }, answer: isPng(400) }),
  key: ({ round }) => ({
    args: { keys: [either(round, "a", "b")] },
    page: `last.keyup === "${either(round, "a", "b")}"`,
  }),
  scroll: ({ round }) => ({
    args: { direction: either(round, "down", "up"), amount: 500 },
    page: `scrollY === ${either(round, 500, 0)}`,
  }),
  scroll_to: async ({ ref, round }) => ({
    args: { target: await ref(either(round, "Bottom", "Forename")) },
    page: `scrollY ${either(round, "> 3000", "< 200")}`,
  }),
  async wait_for({ who, round }) {
    await who.evaluate(`void (tally.textContent = "Arrived ${round}")`);
    return { args: { text: `Arrived ${round}`, timeout_ms: 5000 } };
  },
  select_option: async ({ ref, round }) => ({
    args: { target: await ref("Country"), values: [either(round, "Japan", "Kenya")] },
    page: `Country.value === "${either(round, "Japan", "Kenya")}"`,
  }),
  hover: async ({ ref, round }) => ({
    args: { target: await ref(either(round, "Count", "Other")) },
    page: `over === "${either(round, "Count", "Other")}"`,
  }),
  new_tab: ({ who, url }) => ({
    args: { url: `${url}?new` },
    page: `location.search === "?new"`,
    after: closeTab(who),
  }),
  list_tabs: ({ url }) => ({ answer: (tabs) => tabs.includes(new URL(url).host) }),
  async switch_tab({ who, url }) {
    await call(who, "new_tab", { url: `${url}?new` });
    return { page: `location.search === ""`, after: closeTab(who) };
  },
  async close_tab({ who, url }) {
    await call(who, "new_tab", { url: `${url}?new` });
    return { page: `location.search === ""` };
  },
  set_checked: async ({ ref, round }) => ({
    args: { target: await ref("Insured"), checked: either(round, true, false) },
    page: `Insured.checked === ${either(round, true, false)}`,
  }),
  click_at: ({ round }) => ({
    args: { x: 600 + round, y: 650, button: "left", click_count: 1, keys: [] },
    page: `last.mouseup === ${600 + round}`,
  }),
  hover_at: ({ round }) => ({ args: { x: 600 + round, y: 300 }, page: `last.mousemove === ${600 + round}` }),
  drag_path: ({ round }) => ({
    args: { path: [500, 550, 600 + round].map((x) => ({ x, y: 650 })), keys: [] },
    page: `last.mouseup === ${600 + round}`,
  }),
  hold_keys: ({ round }) => ({
    args: { keys: [either(round, "a", "b")], duration_ms: 1 },
    page: `last.keyup === "${either(round, "a", "b")}"`,
  }),
  run_script: ({ round }) => ({
    args: { source: `document.title + ${round}`, timeout_ms: 5000 },
    answer: (value) => value === `Order${round}`,
  }),
  read_page_scoped: () => ({ args: { root: null, depth: 8 }, answer: (read) => read.length > 0 }),
  read_diagnostics: () => ({
    args: { source: "console", limit: 20 },
    answer: (lines) => lines.includes("The form is ready"),
  }),
} satisfies { [M in BrowserMember]?: (round: Round) => Action | Promise<Action> };

export type ActionName = keyof typeof ACTIONS;

const NAMED: Partial<Record<ActionName, string>> = {
  click: "`click` by ref, with its answer",
  type: "`type` 40 characters",
  screenshot: "`screenshot`, PNG",
};

/** Opens the form, and returns a trial of one member. */
export async function actionTrial(who: Contender, url: string, member: ActionName) {
  const ref = await open(who, url);
  return async (round: number): Promise<number> => {
    const { args = {}, page, answer, after }: Action = await ACTIONS[member]({ who, round, url, ref });
    const [ms, said] = await timed(() => call(who, member, args as never));
    if (page) await until(who, page);
    if (answer) check(answer(said), said.slice(0, 100));
    await after?.();
    return ms;
  };
}

/** Navigate, read, five fills, select, two clicks, read, screenshot. */
export async function formTask(who: Contender, url: string, round: number): Promise<number> {
  const [ms, [receipt, image]] = await timed(async () => {
    await call(who, "navigate", { url: `${url}?task=${round}` });
    const read = await call(who, "read_page", {});
    const ref = (label: string): string => refOf(who, read, label);
    for (const field of FIELDS) await call(who, "type", { target: ref(field), text: `My ${field} ${round}` });
    await call(who, "select_option", { target: ref("Country"), values: ["Japan"] });
    await call(who, "click", { target: ref("Insured") });
    await call(who, "click", { target: ref("Send") });
    return [await call(who, "read_page", {}), await call(who, "screenshot", {})] as const;
  });
  const typed = Object.fromEntries(FIELDS.map((field) => [field, `My ${field} ${round}`]));
  const sent = await who.evaluate("JSON.stringify(sent)");
  check(sent === JSON.stringify({ ...typed, Country: "Japan", Insured: "on" }), `the form sent ${sent}`);
  check(receipt.includes(`Thank you, My Forename ${round}`), "the last read lacks the receipt");
  check(isPng(VIEWPORT.width)(image), "the screenshot is no PNG");
  return ms;
}

function actionRow(member: ActionName): Rows[string] {
  const name = NAMED[member] ?? `\`${member}\``;
  return async function* (bench: Bench) {
    yield await race(bench, {
      name,
      rounds: member.endsWith("_tab") ? 10 : 30,
      among: (who) => member in who.members,
      prepare: (who) => actionTrial(who, bench.site.form, member),
    });
  };
}

export const actions: Rows = {
  async *form(bench) {
    yield await race(bench, {
      name: "12-call form task",
      rounds: 15,
      prepare: async (who) => (round) => formTask(who, bench.site.form, round),
    });
  },
  ...Object.fromEntries((Object.keys(ACTIONS) as ActionName[]).map((member) => [member, actionRow(member)])),
  async *"click-idle"(bench) {
    yield await race(bench, {
      name: "`click_at` where nothing reacts",
      rounds: 10,
      among: (who) => "click_at" in who.members,
      async prepare(who) {
        await open(who, bench.site.form);
        return async (round) => {
          const click = {
            x: 600 + round,
            y: 300,
            button: "left" as const,
            click_count: 1 as const,
            keys: [],
          };
          const [ms] = await timed(() => call(who, "click_at", click));
          await until(who, `last.mouseup === ${click.x}`);
          return ms;
        };
      },
    });
  },
  async *"navigate-docs"(bench) {
    yield await race(bench, {
      name: "`navigate` to library/json.html",
      rounds: 10,
      prepare: async (who) => async (round) => {
        const url = `${bench.site.doc("library/json.html")}?round=${round}`;
        const [ms] = await timed(() => call(who, "navigate", { url }));
        check(
          await who.evaluate(`location.search === "?round=${round}" && document.readyState !== "loading"`),
          url,
        );
        await until(who, `document.readyState === "complete"`);
        return ms;
      },
    });
  },
};
