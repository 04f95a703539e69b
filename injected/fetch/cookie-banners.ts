// Describes possible cookie banners, and hides those that Rust picks. Nothing is clicked, so nothing is accepted.
import type { BannerCandidate } from "../../lib/generated/extract.js";
import { CONTROLS } from "../dom/controls.js";
import { idOf, resolveId } from "../dom/ids.js";
import { observeMutations } from "../dom/mutations.js";
import { ancestors, attrOf, matches, shadowOf, tagOf } from "../dom/tree.js";
import { Layers } from "../snapshot/layers.js";

const NAMES = ["id", "class", "aria-label"];
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const MAX_CANDIDATES = 200;
const MAX_TEXT = 20_000;

export function forceStyle(element: Element, property: string, value: string): void {
  (element as Partial<ElementCSSInlineStyle>).style?.setProperty(property, value, "important");
}

const attributesOf = (element: Element, names: string[]): string =>
  names.map((name) => attrOf(element, name)?.slice(0, MAX_TEXT)).join(" ");

const visibleText = (element: Element): string =>
  element instanceof HTMLElement && element.checkVisibility() ? element.innerText.trim() : "";

/** Describes the element if it holds a control but not the main content, and floats or matches `named`. */
function describe(element: Element, named: string, pageText: () => number): BannerCandidate | [] {
  if (matches(element, "html, body") || !element.checkVisibility()) return [];
  const dialog = matches(element, DIALOGS);
  const floating = dialog || /fixed|sticky/.test(getComputedStyle(element).position);
  if (!floating && !matches(element, named)) return [];
  const inside = shadowOf(element) ?? element;
  const has = (selector: string): boolean => inside.querySelector(selector) !== null;
  const frame = tagOf(element) === "iframe" ? element : inside.querySelector("iframe");
  if (!(frame || has(`${CONTROLS}, a`)) || has("main, article, [role=main]")) return [];
  const texts = [...inside.children, element].map(visibleText);
  const ownText = document.contains(element) ? (texts.at(-1) ?? "").length : 0;
  return {
    id: idOf(element),
    name: attributesOf(element, NAMES),
    frame: frame ? attributesOf(frame, ["title", "src"]) : "",
    dialog,
    floating,
    text: texts.reduce((a, b) => (b.length > a.length ? b : a)).slice(0, MAX_TEXT),
    links: [...inside.querySelectorAll("a")].slice(0, MAX_CANDIDATES).map(visibleText),
    hasHeading: has("h1"),
    hasTextBehind: floating && !dialog && pageText() > ownText,
  };
}

/** Looks at dialogs, elements with one of `words` in a name, what is on screen, and the body's children. */
export function bannerCandidates(words: string[]): BannerCandidate[] {
  if (!document.body) return [];
  const named = (names: string[]): string =>
    words.flatMap((word) => names.map((name) => `[${name}*="${word}" i]`)).join();
  const found = [...document.querySelectorAll(`${DIALOGS}, ${named(["id", "class"])}`)];
  const onScreen = new Layers().onScreen.flatMap((element) => [...ancestors(element)]);
  const last = [...document.body.children].slice(-MAX_CANDIDATES);
  let length: number | undefined;
  const pageText = (): number => (length ??= visibleText(document.body).length);
  const elements = new Set([...found.slice(0, MAX_CANDIDATES), ...onScreen, ...last]);
  return [...elements].flatMap((element) => describe(element, named(NAMES), pageText));
}

/** Undoes what a banner does to the page behind it: the scroll lock and the blur. */
function unlockPage(): void {
  for (const root of [document.documentElement, document.body]) {
    const { overflowY, position } = getComputedStyle(root);
    if (/hidden|clip/.test(overflowY)) forceStyle(root, "overflow", "visible");
    if (position === "fixed") forceStyle(root, "position", "static");
  }
  for (const element of document.querySelectorAll("body, body > *, body > * > *, main, article")) {
    if (getComputedStyle(element).filter.includes("blur")) forceStyle(element, "filter", "none");
  }
}

/** Hides banners rather than removing them, since a framework may fail on a node that is gone. */
export function hideBanners(ids: number[]): void {
  for (const banner of ids.map(resolveId))
    if (banner instanceof Element) forceStyle(banner, "display", "none");
  unlockPage();
  // These changes are ours, not a sign that the page is still working.
  observeMutations();
}
