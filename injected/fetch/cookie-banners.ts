// Hides cookie banners. Nothing is clicked, so nothing is ever accepted.
import { CONTROLS } from "../dom/controls.js";
import { ancestors, attrOf, matches, shadowOf, tagOf } from "../dom/tree.js";
import { Layers } from "../snapshot/layers.js";

const SUBJECT = /cookie|consent|gdpr|ccpa|privacy (choices|preferences|settings)|your privacy|куки/i;
const NAMES = ["cookie", "consent", "gdpr"].flatMap((word) => [`[id*=${word} i]`, `[class*=${word} i]`]);
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const BANNER = /(cookies?|consent|gdpr)[-_]*(banner|notice|bar|wall|law|popup|modal|overlay|consent|dialog)/i;
/** An unnamed box with more text than this is the page, and merely mentions cookies. */
const MAX_BANNER_TEXT = 2000;
const MAX_CANDIDATES = 200;

export function forceStyle(element: Element, property: string, value: string): void {
  (element as Partial<ElementCSSInlineStyle>).style?.setProperty(property, value, "important");
}

const visibleText = (element: Element): string =>
  element instanceof HTMLElement && element.checkVisibility() ? element.innerText.trim() : "";

function isCookieBanner(element: Element): boolean {
  if (element === document.body || element === document.documentElement) return false;
  if (!element.checkVisibility()) return false;
  const inside = shadowOf(element) ?? element;
  const frame = tagOf(element) === "iframe" ? element : inside.querySelector("iframe");
  if (
    (!frame && !inside.querySelector(`${CONTROLS}, a`)) ||
    inside.querySelector("main, article, [role=main]")
  )
    return false;

  const name = `${attrOf(element, "id")} ${attrOf(element, "class")} ${attrOf(element, "aria-label")}`;
  const isDialog = matches(element, DIALOGS);
  const floats = isDialog || /fixed|sticky/.test(getComputedStyle(element).position);
  if (!floats && !BANNER.test(name)) return false;
  const text = [...inside.children, element].map(visibleText).reduce((a, b) => (b.length > a.length ? b : a));
  if (!floats) return text.length < MAX_BANNER_TEXT && !inside.querySelector("h1");
  if (SUBJECT.test(name) || (frame && SUBJECT.test(`${attrOf(frame, "title")} ${attrOf(frame, "src")}`)))
    return true;
  if (isDialog || text.length >= MAX_BANNER_TEXT) return isDialog && SUBJECT.test(text);
  // An app's fixed shell holds all of the page's text. A banner has something behind it.
  const textBehind =
    visibleText(document.body).length - (document.contains(element) ? visibleText(element).length : 0);
  // A fixed menu may link to a cookie policy. A banner speaks of cookies in its own words.
  const linked = [...inside.querySelectorAll("a")].map(visibleText);
  return textBehind > 0 && SUBJECT.test(linked.reduce((rest, link) => rest.replace(link, ""), text));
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
export function hideCookieBanners(): void {
  if (!document.body) return;
  const named = [...document.querySelectorAll(`${DIALOGS}, ${NAMES.join()}`)].slice(0, MAX_CANDIDATES);
  const onScreen = new Layers().onScreen.flatMap((element) => [...ancestors(element)]);
  const floating = [...document.body.children].slice(-MAX_CANDIDATES);
  const banners = [...new Set([...named, ...onScreen, ...floating])].filter(isCookieBanner);
  for (const banner of banners) forceStyle(banner, "display", "none");
  if (banners.length > 0) unlockPage();
}
