// Tells the recorders when a document's text may differ from its last scan.
import { attrOf, isElement, tagOf, textOf } from "../dom.js";
import { report, watchers } from "./channel.js";
import { knownRoots } from "./selector.js";

const TEXT_CHANGES = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: ["aria-label", "alt", "title", "placeholder"],
};
/** How much is reported between two scans, each report counting as at least `MIN_COST` characters. */
const ALLOWANCE = 256_000;
const MIN_COST = 256;

let spent = 0;
let scanned = false;

const isContent = (node: Node): boolean =>
  !isElement(node) || !/^(script|style|link|meta)$/.test(tagOf(node));

function addedBy({ type, target, attributeName, addedNodes }: MutationRecord): string {
  if (type === "attributes") return (target as Element).getAttribute(attributeName ?? "") ?? "";
  return (type === "childList" ? [...addedNodes].filter(isContent) : [target]).map(textOf).join("");
}

const observer = new MutationObserver((records) => {
  const changes = records.filter(
    ({ type, target, addedNodes, removedNodes }) =>
      isContent(target) && (type !== "childList" || [...addedNodes, ...removedNodes].some(isContent)),
  );
  if (changes.length === 0) return;
  let added = "";
  for (const change of changes) if (spent + added.length <= ALLOWANCE) added += addedBy(change);
  if (spent > 0 && added === "") return;
  spent += Math.max(added.length, MIN_COST);
  if (spent > ALLOWANCE) observer.disconnect();
  report({ kind: "changed", added: spent > ALLOWANCE ? null : added });
});

/** Called as a walk of the whole document begins. */
export function beginScan(): void {
  observer.disconnect();
  knownRoots.clear();
  [spent, scanned] = [0, true];
  if (watchers.size > 0) observer.observe(document, TEXT_CHANGES);
}

/** An observer does not see into shadow roots, so the walk hands over each one that it enters. */
export function scanRoot(root: ShadowRoot): void {
  knownRoots.add(root);
  if (watchers.size > 0) observer.observe(root, TEXT_CHANGES);
}

export const isScanned = (): boolean => scanned;

export const stopObserving = (): void => observer.disconnect();

const FURNITURE = /cookie|consent|sponsor|advert|(^|[^a-z])ads?([^a-z]|$)/i;

/** Adds the element's id and class, if they may mark a cookie notice or an advertisement. */
export function withFurniture(element: Element, attrs?: [string, string][]): [string, string][] | undefined {
  const names = `${attrOf(element, "id") ?? ""} ${attrOf(element, "class") ?? ""}`;
  return FURNITURE.test(names) ? [...(attrs ?? []), ["class", names.slice(0, 500)]] : attrs;
}
