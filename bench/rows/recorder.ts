// What recording costs a task, and the speed of redaction and of reading a run.
import { readFile } from "node:fs/promises";
import { python } from "../../__test__/support/python.js";
import { toolsOf } from "../../__test__/support/tools.js";
import { createBrowserToolset, readRun, recording, redact } from "../../dist/index.js";
import { followspot, type Followspot } from "../contenders/followspot.js";
import { type Bench, check, type Figure, medians, type Rows, timed } from "../measure.js";
import { number } from "../table.js";
import { formTask } from "./actions.js";

const SIZE = 200_000;

const THEIR_TIMES = `
import time
from steplight.redact import redact_text
def once(text):
    start = time.perf_counter()
    redact_text(text)
    return (time.perf_counter() - start) * 1000
print(json.dumps([sorted(once(text) for _ in range(3))[1] for text in data]))`;

/** Text that keeps one scanner as busy as it can be. */
const HOSTILE = [
  "a",
  "1 ",
  "a@",
  "a@b.co ",
  "4242424242424242 ",
  "token_",
  "pwd=abc ",
  "eyJ",
  "Bearer ",
  "GB82 ",
  "%25",
];

/** The time of a task with recording on, from `record` to the end of `end`, over the time with it off. */
async function overhead(
  bench: Bench,
  who: Followspot,
  [name, rounds]: [string, number],
  task: (round: number) => Promise<unknown>,
): Promise<Figure> {
  const options = { task: name, dir: bench.scratch };
  const clean = async (work: () => Promise<unknown>): Promise<number> => {
    await who.tools.ok("navigate", { url: "about:blank" });
    return (await timed(work))[0];
  };
  const [off = 0, on = 0] = await medians(bench.rounds(rounds), [
    (round) => clean(() => task(round)),
    (round) => clean(() => recording(who.driver, options, () => task(round))),
  ]);
  const { steps } = await readRun({ dir: bench.scratch });
  check(steps[1]?.tokens?.total, "the page was not read");
  const figure = `${(on / off).toFixed(2)}x (${number(on)} ms over ${number(off)})`;
  return { name: `Recording on, over off: ${name}`, figure };
}

export const recorder: Rows = {
  async *recording(bench) {
    const who = await followspot(bench.chromePath);
    const tools = toolsOf(createBrowserToolset(who.driver));
    try {
      yield await overhead(bench, who, ["the form task", 30], (round) =>
        formTask(who, bench.site.form, round),
      );
      for (const page of ["library/stdtypes.html", "genindex-all.html"]) {
        yield await overhead(bench, who, [`open, read, search and scroll ${page}`, 5], async () => {
          await tools.ok("navigate", { url: bench.site.doc(page) });
          await tools.ok("read_page");
          await tools.ok("scroll_to", { target: await tools.ref("zfill") });
        });
      }
    } finally {
      await who.close();
    }
  },

  async *redact(bench) {
    const html = await (await fetch(bench.site.doc("library/stdtypes.html"))).text();
    const units = [html.replaceAll(/<[^>]+>/g, "").replaceAll(/ +/g, " "), ...HOSTILE];
    const texts = units.map((unit) => unit.repeat(Math.ceil(SIZE / unit.length)).slice(0, SIZE));
    const theirs: number[] =
      python.available && bench.wants("steplight-sdk") ? await python(THEIR_TIMES, texts) : [];
    for (const [index, text] of texts.entries()) {
      const [ours = 0] = await medians(bench.rounds(30), [async () => (await timed(() => redact(text)))[0]]);
      yield {
        name: `\`redact\` on 200 KB of ${index === 0 ? "page text" : `\`${units[index]}\` repeated`}`,
        times: { followspot: ours, ...(theirs[index] && { "steplight-sdk": theirs[index] }) },
      };
    }
  },

  async *"read-run"(bench) {
    const { driver, close } = await followspot(bench.chromePath);
    const figures = [];
    for (const count of [100, 1000, 10_000]) {
      const where = { dir: bench.scratch };
      const { id, dir } = await recording(driver, { task: "Notes", ...where }, (run) => {
        for (let step = 0; step < count; step++)
          run.note(`Step ${step}: a note of an ordinary length -> click()`);
        return run;
      });
      const parse = async () =>
        (await readFile(`${dir}/steps.jsonl`, "utf8"))
          .trim()
          .split("\n")
          .map((line) => JSON.parse(line));
      const trials = [async () => (await readRun({ ...where, id })).steps, parse].map((read) => async () => {
        const [ms, steps] = await timed(read);
        check(steps.length === count, `${steps.length} steps were read`);
        return ms;
      });
      const [ours = 0, bare = 0] = await medians(bench.rounds(10), trials);
      figures.push(`${number(count)} steps in ${number(ours)} ms (${number(bare)})`);
    }
    await close();
    yield { name: "`readRun`, and in brackets a bare `JSON.parse` of each line", figure: figures.join("; ") };
  },
};
