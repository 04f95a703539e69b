// Reading pages: time, tokens, and growth with the page.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { call, type Contender, open, until } from "../contenders/contender.js";
import { followspot } from "../contenders/followspot.js";
import { type Bench, check, type Comparison, medians, race, type Rows } from "../measure.js";
import { timed, type Trial } from "../measure.js";
import { number } from "../table.js";

const isDriver = (who: Contender): boolean => who.name !== "bare CDP";

/** Times a read that must hold `expected`. The page changes before each round, so no cache can answer. */
export function readTrial(who: Contender, expected: string[], member: "read_page" | "get_page_text"): Trial {
  return async (round) => {
    const mark = `Round ${round} of reading`;
    await who.evaluate(`(document.querySelector("h1, h2") ?? document.body).prepend("${mark} ")`);
    const [ms, read] = await timed(() => call(who, member, {}));
    for (const text of [mark, ...expected]) check(read.includes(text), `the read lacks "${text}"`);
    return ms;
  };
}

function wholeRead(bench: Bench, path: string): Promise<Comparison> {
  return race(bench, {
    name: `Whole read of ${path}`,
    rounds: 5,
    among: isDriver,
    async prepare(who) {
      await open(who, bench.site.doc(path));
      return readTrial(who, ["Found a bug"], "read_page");
    },
  });
}

const LARGE = ["library/stdtypes.html", "genindex-all.html"];

export const reads: Rows = {
  async *"read-whole"(bench) {
    yield await wholeRead(bench, "library/json.html");
    for (const path of LARGE) yield await wholeRead(bench, path);
  },

  async *"read-default"(bench) {
    const bounded = await followspot(bench.chromePath);
    try {
      for (const path of LARGE) {
        yield await race(bench, {
          name: `Default read of ${path} (ours is bounded, the peers' whole)`,
          rounds: 5,
          among: isDriver,
          async prepare(contender) {
            const who = contender.name === "followspot" ? bounded : contender;
            await open(who, bench.site.doc(path));
            return readTrial(who, [], "read_page");
          },
        });
      }
    } finally {
      await bounded.close();
    }
  },

  async *"read-others"(bench) {
    for (const path of ["tutorial/appetite.html", "library/os.html"]) yield await wholeRead(bench, path);
  },

  async *find(bench) {
    yield await race(bench, {
      name: "`find` on library/stdtypes.html (the peers read and search)",
      rounds: 5,
      among: isDriver,
      async prepare(who) {
        await open(who, bench.site.doc("library/stdtypes.html"));
        return async (round) => {
          const query = `Needle${round}`;
          await who.evaluate(
            `void ([...document.querySelectorAll(".body a.reference")].at(-1).text = "${query}")`,
          );
          const [ms, found] = await timed(() => call(who, "find", { query }));
          check(who.ref(found, query), "the link was not found");
          return ms;
        };
      },
    });
  },

  async *get_page_text(bench) {
    yield await race(bench, {
      name: "`get_page_text` of library/json.html (the peers' is `innerText`)",
      rounds: 10,
      among: isDriver,
      async prepare(who) {
        await open(who, bench.site.doc("library/json.html"));
        return readTrial(who, ["JSONDecodeError"], "get_page_text");
      },
    });
  },

  async *frames(bench) {
    const url = bench.site.frames();
    yield await race(bench, {
      name: "Read of a page with 30 frames, half of them cross-site",
      rounds: 10,
      among: isDriver,
      async prepare(who) {
        await open(who, url);
        const texts = Array.from({ length: 30 }, (_, n) => `Frame number ${n}.`);
        return readTrial(who, texts, "read_page");
      },
    });
  },

  async *react(bench) {
    const url = await bench.site.react();
    const load = async (who: Contender): ReturnType<typeof open> => {
      const ref = await open(who, url);
      await until(who, `document.querySelectorAll("tr").length === 1000`);
      return ref;
    };
    yield await race(bench, {
      name: "Whole read of a React table of 1,000 rows",
      rounds: 5,
      among: isDriver,
      prepare: (who) => load(who).then(() => readTrial(who, ["Pick 999."], "read_page")),
    });
    yield await race(bench, {
      name: "Click in that table",
      rounds: 10,
      async prepare(who) {
        const ref = await load(who);
        return async (round) => {
          const target = await ref(`Pick ${round}.`);
          const [ms] = await timed(() => call(who, "click", { target }));
          await until(who, `document.querySelector("h1").textContent === "Picked ${round}"`);
          return ms;
        };
      },
    });
  },

  async *tokens(bench) {
    const [, ...peers] = (await bench.contenders()).filter(isDriver);
    for (const path of ["library/json.html", "howto/logging.html"]) {
      // A driver of its own, since the other rows leave six-digit refs and a full list of changes.
      const ours = await followspot(bench.chromePath, { maxReadChars: Infinity });
      await open(ours, bench.site.doc(path));
      const bare = String(await ours.evaluate("document.body.innerText"));
      const links = await ours.evaluate(
        `[...document.links].filter((a) => a.innerText && a.checkVisibility({ visibilityProperty: true })).length`,
      );
      const { ok, result, state, text } = await ours.tools.call("read_page");
      await ours.close();
      const refs = new Set(text.match(/\[e\d+\]/g)).size;
      const unmarked = text.replaceAll(/\[e\d+\]/g, "");
      const lost = [...new Set(bare.match(/\w+/g))].filter((word) => !unmarked.includes(word));
      check(lost.length === 0, `words are missing: ${lost.slice(0, 10).join(", ")}`);
      check(refs >= Number(links), `${refs} refs for ${links} links`);

      const tokens = countTokens(JSON.stringify({ ok, result, state }));
      const counts = [
        `followspot ${number(tokens)} (${refs} refs)`,
        `bare text ${number(countTokens(bare))}`,
      ];
      for (const peer of peers) {
        await open(peer, bench.site.doc(path));
        counts.push(`${peer.name} ${number(countTokens(await call(peer, "read_page", {})))}`);
      }
      yield {
        name: `Tokens (o200k) of a whole read of ${path}, as the model receives it`,
        figure: counts.join("; "),
      };
    }
  },

  async *growth(bench) {
    for (const [name, maxReadChars] of [
      ["Whole", Infinity],
      ["Default", undefined],
    ] as const) {
      const trials: Trial[] = [];
      const drivers: Contender[] = [];
      try {
        for (const items of [1000, 10_000]) {
          const who = await followspot(bench.chromePath, maxReadChars ? { maxReadChars } : {});
          drivers.push(who);
          await open(who, bench.site.catalogue(items));
          trials.push(readTrial(who, [`Item ${maxReadChars ? items - 1 : 10}.`], "read_page"));
        }
        const [small = 0, large = 0] = await medians(bench.rounds(7), trials);
        yield {
          name: `${name} read of 5,000 and of 50,000 elements`,
          figure: `${number(small)} and ${number(large)} ms: ${number(large / small)}x`,
        };
      } finally {
        await Promise.all(drivers.map((who) => who.close()));
      }
    }
  },
};
