// Narrows a search of a large page to the parts worth a full walk. Rust does the matching.
import { attrOf, isElement, lineage, shadowOf, tagOf, textOf } from "./dom.js";

/** Pages with fewer elements than this are walked whole. */
const SMALL_PAGE = 1500;
const MAX_PARTS = 150;
const MAX_CONTROLS = 200;
const NAMES = ["aria-label", "title", "alt", "placeholder"];
const PART = /^(p|li|tr|dt|dd|h\d|pre|div|section|article|label|form|body|blockquote|figure|summary)$/;
const CONTROLS = "input:not([type=hidden]), select, textarea, button, [role=button], [contenteditable]";
const HEADINGS = "h1, h2, h3, h4, h5, h6";

interface Part {
  terms: Set<string>;
  /** The length of the shortest text in it that holds a term. */
  tightest: number;
  nodes: Node[];
}

const fold = (text: string): string =>
  /[^\0-\x7f]/.test(text) ? text.normalize("NFKD").replaceAll(/[\p{M}\p{Cf}]/gu, "") : text;

function partOf(node: Node): Element | undefined {
  for (const element of lineage(node)) if (PART.test(tagOf(element))) return element;
  return undefined;
}

function headingBefore(headings: NodeListOf<Element>, node: Node): Element | undefined {
  let [low, high] = [0, headings.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const follows = (headings[middle]?.compareDocumentPosition(node) ?? 0) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (follows) low = middle + 1;
    else high = middle;
  }
  return headings[low - 1];
}

/** The nodes to walk for these terms, or nothing when the whole page is cheap enough. */
export function partsHolding(terms: string[]): { nodes: Node[]; pattern: RegExp } | undefined {
  if (document.getElementsByTagName("*").length < SMALL_PAGE) return undefined;
  const source = terms.map((term) => fold(term).replaceAll(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const pattern = new RegExp(source || "(?!)", "gi");
  const parts = new Map<Element, Part>();
  const nodes: Node[] = [];

  const consider = (node: Node, text: string | null): void => {
    const found = text && fold(text).match(pattern);
    const element = found && partOf(node);
    if (!found || !element) return;
    const part = parts.get(element) ?? { terms: new Set(), tightest: Infinity, nodes: [] };
    for (const term of found) part.terms.add(term.toLowerCase());
    part.tightest = Math.min(part.tightest, text.length);
    part.nodes.push(node);
    parts.set(element, part);
  };
  const scan = (root: Document | ShadowRoot): void => {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (!isElement(node)) consider(node, (node as Text).data);
      else {
        const shadow = shadowOf(node);
        if (shadow) scan(shadow);
      }
    }
    for (const name of NAMES) {
      for (const element of root.querySelectorAll(`[${name}]`)) consider(element, attrOf(element, name));
    }
    for (const field of root.querySelectorAll("input")) consider(field, field.value);
    nodes.push(...root.querySelectorAll("iframe, frame"));
    nodes.push(...Array.prototype.slice.call(root.querySelectorAll(CONTROLS), 0, MAX_CONTROLS));
    // With no terms, the walk is for what the fields hold.
    if (terms.length > 0) return;
    for (const field of root.querySelectorAll<HTMLInputElement>("input, textarea")) {
      if (field.value) nodes.push(field);
    }
  };
  scan(document);

  const headings = document.querySelectorAll(HEADINGS);
  const ranked = [...parts].toSorted(
    ([, a], [, b]) => b.terms.size - a.terms.size || a.tightest - b.tightest,
  );
  const lengths = new Map<Element, number>();
  const lengthOf = (element: Element): number => {
    const length = lengths.get(element) ?? (textOf(element) ?? "").length;
    lengths.set(element, length);
    return length;
  };
  let taken = 0;
  for (const [element, part] of ranked) {
    if (!element.checkVisibility()) continue;
    // A short part comes with the card around it; of a wrapper of half the page, only the matches come.
    let context = element;
    for (const above of lineage(element)) {
      if (above.childElementCount > 20 || lengthOf(above) > 400) break;
      context = above;
    }
    for (const node of lengthOf(context) > 2000 ? part.nodes.slice(0, MAX_PARTS) : [context]) {
      const heading = headingBefore(headings, node);
      nodes.push(node, ...(heading ? [heading] : []));
    }
    if (++taken === MAX_PARTS) break;
  }
  return { nodes, pattern };
}
