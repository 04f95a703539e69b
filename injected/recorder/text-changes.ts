// Tells the recorders when a document's text may differ from its last scan.
import { NAME_ATTRIBUTES } from "../dom/controls.js";
import { isElement, tagOf, textOf } from "../dom/tree.js";
import { recorders, report } from "./channel.js";
import { knownRoots } from "./selector.js";

const TEXT_CHANGES = {
  subtree: true,
  childList: true,
  characterData: true,
  attributeFilter: NAME_ATTRIBUTES,
};
/** How much is reported between two scans, each report counting as at least `MIN_COST` characters. */
const BUDGET = 256_000;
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
  for (const change of changes) if (spent + added.length <= BUDGET) added += addedBy(change);
  if (spent > 0 && added === "") return;
  spent += Math.max(added.length, MIN_COST);
  if (spent > BUDGET) observer.disconnect();
  report({ kind: "changed", added: spent > BUDGET ? null : added });
});

/** Called as a scan of the whole document begins. */
export function beginScan(): void {
  observer.disconnect();
  knownRoots.clear();
  [spent, scanned] = [0, true];
  if (recorders.size > 0) observer.observe(document, TEXT_CHANGES);
}

/** An observer does not see into shadow roots, so the walk passes in each one that it enters. */
export function scanRoot(root: ShadowRoot): void {
  knownRoots.add(root);
  if (recorders.size > 0) observer.observe(root, TEXT_CHANGES);
}

export const isScanned = (): boolean => scanned;

export const stopObserving = (): void => observer.disconnect();
