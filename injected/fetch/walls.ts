// Takes cookie walls out of view. Nothing is clicked, so nothing is ever accepted.
import { attrOf, lineage, matches, shadowOf, tagOf } from "../dom.js";
import { Layers } from "../layers.js";

const SUBJECT = /cookie|consent|gdpr|ccpa|privacy (choices|preferences|settings)|your privacy|куки/i;
const NAMES = ["cookie", "consent", "gdpr"].flatMap((word) => [`[id*=${word} i]`, `[class*=${word} i]`]);
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";
const BANNER = /(cookies?|consent|gdpr)[-_]*(banner|notice|bar|wall|law|popup|modal|overlay|consent|dialog)/i;
const CONTROLS = "button, a, input, iframe, [role=button]";
/** An unnamed box with more text than this is the page, and merely mentions cookies. */
const MAX_NOTICE = 2000;
const MAX_CANDIDATES = 200;

export function force(element: Element, property: string, value: string): void {
  (element as Partial<ElementCSSInlineStyle>).style?.setProperty(property, value, "important");
}

const drawnText = (element: Element): string =>
  element instanceof HTMLElement && element.checkVisibility() ? element.innerText.trim() : "";

function isWall(element: Element): boolean {
  if (element === document.body || element === document.documentElement) return false;
  if (!element.checkVisibility()) return false;
  const inside = shadowOf(element) ?? element;
  const frame = tagOf(element) === "iframe" ? element : inside.querySelector("iframe");
  if ((!frame && !inside.querySelector(CONTROLS)) || inside.querySelector("main, article, [role=main]"))
    return false;

  const name = `${attrOf(element, "id")} ${attrOf(element, "class")} ${attrOf(element, "aria-label")}`;
  const isDialog = matches(element, DIALOGS);
  const floats = isDialog || /fixed|sticky/.test(getComputedStyle(element).position);
  if (!floats && !BANNER.test(name)) return false;
  const text = [...inside.children, element].map(drawnText).reduce((a, b) => (b.length > a.length ? b : a));
  if (!floats) return text.length < MAX_NOTICE && !inside.querySelector("h1");
  if (SUBJECT.test(name) || (frame && SUBJECT.test(`${attrOf(frame, "title")} ${attrOf(frame, "src")}`)))
    return true;
  if (isDialog || text.length >= MAX_NOTICE) return isDialog && SUBJECT.test(text);
  // An app's fixed shell holds all of the page's text. A wall has something behind it.
  const behind =
    drawnText(document.body).length - (document.contains(element) ? drawnText(element).length : 0);
  // A fixed menu may link to a cookie policy. A wall speaks of cookies in its own words.
  const linked = [...inside.querySelectorAll("a")].map(drawnText);
  return behind > 0 && SUBJECT.test(linked.reduce((rest, link) => rest.replace(link, ""), text));
}

/** Undoes what a wall does to the page behind it: the lock on scrolling, and the blur. */
function release(): void {
  for (const root of [document.documentElement, document.body]) {
    const { overflowY, position } = getComputedStyle(root);
    if (/hidden|clip/.test(overflowY)) force(root, "overflow", "visible");
    if (position === "fixed") force(root, "position", "static");
  }
  for (const element of document.querySelectorAll("body, body > *, body > * > *, main, article")) {
    if (getComputedStyle(element).filter.includes("blur")) force(element, "filter", "none");
  }
}

/** Hides walls rather than removing them, since a framework may fail on a node that is gone. */
export function clearWalls(): void {
  if (!document.body) return;
  const named = [...document.querySelectorAll(`${DIALOGS}, ${NAMES.join()}`)].slice(0, MAX_CANDIDATES);
  const showing = new Layers().showing.flatMap((element) => [...lineage(element)]);
  const floating = [...document.body.children].slice(-MAX_CANDIDATES);
  const walls = [...new Set([...named, ...showing, ...floating])].filter(isWall);
  for (const wall of walls) force(wall, "display", "none");
  if (walls.length > 0) release();
}
