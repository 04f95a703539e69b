// Web fetch's bundle. It runs after the main one, in the tabs that web fetch opens.
import type { BannerCandidate, Metadata } from "../../lib/generated/extract.js";
import type { FetchFunctions, LoadSignals } from "../../lib/generated/fetch.js";
import { register } from "../dom/functions.js";
import { changes, nextMutation, observeMutations } from "../dom/mutations.js";
import { nextFrame, sleep } from "../dom/timers.js";
import { bannerCandidates, hideBanners } from "./cookie-banners.js";
import { finishAnimations, scrollThrough, showStreamed } from "./reveal.js";
import { warmUp } from "./warm-up.js";

const MAX_META = 2000;
const MAX_TYPES = 50;
/** Long enough for work that has no timer or request to show for it, such as a framework's next render. */
const QUIET_MS = 30;
const LOAD_MS = 150;

function meta(...names: string[]): string {
  const find = (name: string): string | null | undefined =>
    document.querySelector(`meta[name="${name}" i], meta[property="${name}" i]`)?.getAttribute("content");
  return (names.map(find).find((content) => content?.trim()) ?? "").slice(0, MAX_META);
}

function typesIn(json: string): unknown[] {
  try {
    const items: { "@graph"?: unknown; "@type"?: unknown }[] = [JSON.parse(json)].flat();
    return items
      .flatMap((item) => [item, item["@graph"] ?? []].flat() as typeof items)
      .flatMap((item) => item["@type"]);
  } catch {
    return [];
  }
}

function metadata(): Metadata {
  const linked = [...document.querySelectorAll('script[type="application/ld+json"]')];
  const items = [...document.querySelectorAll("[itemtype]:not([itemprop])")];
  const types = [
    ...linked.flatMap((script) => typesIn(script.textContent)),
    ...items.map((item) => item.getAttribute("itemtype")?.split("/").at(-1)),
  ];
  return {
    title: (document.title || meta("og:title")).slice(0, MAX_META),
    description: meta("description", "og:description", "twitter:description"),
    kind: meta("og:type"),
    types: types.filter((type) => typeof type === "string").slice(0, MAX_TYPES),
  };
}

/** Whether a `refresh` will navigate to another URL within a few seconds. */
function isLeaving(): boolean {
  const refresh = document
    .querySelector('meta[http-equiv="refresh" i]:not(noscript *)')
    ?.getAttribute("content");
  return /^\s*[0-2](\.\d*)?\s*[;,]\s*\S/.test(refresh ?? "");
}

/** A snapshot taken before `load` has to be taken again, which costs more than a short wait. */
function loadSoon(): Promise<unknown> {
  return new Promise((resolve) => {
    if (document.readyState === "complete") return resolve(undefined);
    addEventListener("load", resolve, { once: true });
    void sleep(LOAD_MS).then(resolve);
  });
}

let readAt = 0;

/** Prepares the page for a snapshot, and returns its load state, metadata and possible cookie banners. Starts observing mutations. */
async function prepareSnapshot(cookieWords: string[]): Promise<[LoadSignals, Metadata, BannerCandidate[]]> {
  if (readAt === 0) await loadSoon();
  finishAnimations();
  observeMutations();
  readAt = performance.now();
  const loaded = document.readyState === "complete";
  const sheets = document.querySelectorAll<HTMLLinkElement>('link[rel="stylesheet" i][href]');
  const signals = {
    scripted: document.querySelector('script:not([type*="json"]), [onload], iframe, frame') !== null,
    unstyled: !loaded && [...sheets].some((link) => !link.sheet),
    leaving: isLeaving(),
    loaded,
  };
  return [signals, metadata(), bannerCandidates(cookieWords)];
}

/** Whether the document has not changed since `prepareSnapshot`, once the tasks queued by then have run. */
async function staysUnchanged(): Promise<boolean> {
  const watched = nextFrame().then(() => nextMutation(readAt + QUIET_MS - performance.now(), 0));
  await Promise.race([watched, sleep(LOAD_MS)]);
  return changes.count === 0;
}

register<FetchFunctions>({
  hideBanners,
  prepareSnapshot,
  scrollThrough,
  showStreamed,
  staysUnchanged,
  warmUp,
});
