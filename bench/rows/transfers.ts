// Files through grants, and pages through webFetch.
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { webFetch } from "../../dist/index.js";
import { call, open, until } from "../contenders/contender.js";
import { followspot } from "../contenders/followspot.js";
import { check, medians, type Rows, timed, type Trial } from "../measure.js";
import { number } from "../table.js";

const SIZES = { "1 KB": 1000, "1 MB": 1e6, "10 MB": 1e7 };
const milliseconds = (times: number[]): string => `${times.map(number).join(", ")} ms`;

export const transfers: Rows = {
  async *files(bench) {
    let buffer = Buffer.alloc(0);
    let delivered = "";
    const who = await followspot(bench.chromePath, {
      uploads: { resolveGrant: (name) => ({ name, buffer }) },
      downloads: {
        resolveGrant: () => ({
          accept: () => true,
          deliver: async ({ path }) => (delivered = await readFile(path, "latin1")),
        }),
      },
    });
    const upload =
      (size: number): Trial =>
      async (round) => {
        buffer = Buffer.alloc(size, "u");
        const grant_id = `up-${size}-${round}`;
        const [ms] = await timed(() => call(who, "upload_file", { grant_id }));
        await until(
          who,
          `Attachment.files[0]?.name === "${grant_id}" && Attachment.files[0].size === ${size}`,
        );
        return ms;
      };
    const download =
      (size: number, target: string): Trial =>
      async (round) => {
        const body = `${round}`.padEnd(size, "d");
        bench.site.server.route("/invoice", { headers: { "content-disposition": "attachment" }, body });
        // Chromium drops a frame's eleventh download within a second.
        await sleep(120);
        const [ms] = await timed(async () => {
          await call(who, "click", { target });
          await call(who, "download_file", { grant_id: `down-${size}-${round}` });
        });
        check(delivered === body, "another file was delivered");
        return ms;
      };
    try {
      const link = await (await open(who, bench.site.form))("Invoice");
      const [names, sizes] = [Object.keys(SIZES).join(", "), Object.values(SIZES)];
      yield {
        name: `\`upload_file\` of ${names}`,
        figure: milliseconds(await medians(bench.rounds(5), sizes.map(upload))),
      };
      const downloads = sizes.map((size) => download(size, link));
      yield {
        name: `\`click\` and \`download_file\` of ${names}`,
        figure: milliseconds(await medians(bench.rounds(5), downloads)),
      };
    } finally {
      await who.close();
    }
  },

  async *webFetch(bench) {
    process.env.CHROME_PATH = bench.chromePath;
    const pages = {
      "tutorial/appetite.html": "Monty Python",
      "library/json.html": "JSONDecodeError",
      "library/os.html": "urandom",
    };
    const trials = Object.entries(pages).map(([path, word]): Trial => async () => {
      const options = { allowPrivateNetwork: true, maxChars: 1_000_000 };
      const [ms, page] = await timed(() => webFetch({ url: bench.site.doc(path) }, options));
      check(
        !page.error && page.content.includes(word),
        `${path}: ${page.error ? page.details : "cut short"}`,
      );
      return ms;
    });
    yield {
      name: `A warm \`webFetch\` of ${Object.keys(pages).join(", ")}`,
      figure: milliseconds(await medians(bench.rounds(5), trials)),
    };
  },
};
