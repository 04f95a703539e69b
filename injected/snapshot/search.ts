// Narrows a search of a large page to the parts worth a full walk. Rust does the matching.
import { FIELDS_AND_BUTTONS, NAME_ATTRIBUTES } from "../dom/controls.js";
import { ancestors, attrOf, isElement, shadowOf, tagOf, textOf } from "../dom/tree.js";

/** Pages with fewer elements than this are walked whole. */
const SMALL_PAGE = 1500;
const MAX_BLOCKS = 150;
const MAX_CONTROLS = 200;
const BLOCK_TAG = /^(p|li|tr|dt|dd|h\d|pre|div|section|article|label|form|body|blockquote|figure|summary)$/;
const HEADINGS = "h1, h2, h3, h4, h5, h6";

interface Block {
  terms: Set<string>;
  /** The length of the shortest text in it that holds a term. */
  shortest: number;
  nodes: Node[];
}

const fold = (text: string): string =>
  /[^\0-\x7f]/.test(text) ? text.normalize("NFKD").replaceAll(/[\p{M}\p{Cf}]/gu, "") : text;

function blockOf(node: Node): Element | undefined {
  for (const element of ancestors(node)) if (BLOCK_TAG.test(tagOf(element))) return element;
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
export function findMatches(terms: string[]): { nodes: Node[]; pattern: RegExp } | undefined {
  if (document.getElementsByTagName("*").length < SMALL_PAGE) return undefined;
  const source = terms.map((term) => fold(term).replaceAll(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const pattern = new RegExp(source || "(?!)", "gi");
  const blocks = new Map<Element, Block>();
  const nodes: Node[] = [];

  const consider = (node: Node, text: string | null): void => {
    const found = text && fold(text).match(pattern);
    const element = found && blockOf(node);
    if (!found || !element) return;
    const block = blocks.get(element) ?? { terms: new Set(), shortest: Infinity, nodes: [] };
    for (const term of found) block.terms.add(term.toLowerCase());
    block.shortest = Math.min(block.shortest, text.length);
    block.nodes.push(node);
    blocks.set(element, block);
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
    for (const name of NAME_ATTRIBUTES) {
      for (const element of root.querySelectorAll(`[${name}]`)) consider(element, attrOf(element, name));
    }
    for (const field of root.querySelectorAll("input")) consider(field, field.value);
    nodes.push(...root.querySelectorAll("iframe, frame"));
    const controls = root.querySelectorAll(`${FIELDS_AND_BUTTONS}, [contenteditable]`);
    nodes.push(...Array.prototype.slice.call(controls, 0, MAX_CONTROLS));
    // With no terms, the walk is for the fields' values.
    if (terms.length > 0) return;
    for (const field of root.querySelectorAll<HTMLInputElement>("input, textarea")) {
      if (field.value) nodes.push(field);
    }
  };
  scan(document);

  const headings = document.querySelectorAll(HEADINGS);
  const ranked = [...blocks].toSorted(
    ([, a], [, b]) => b.terms.size - a.terms.size || a.shortest - b.shortest,
  );
  const lengths = new Map<Element, number>();
  const lengthOf = (element: Element): number => {
    const length = lengths.get(element) ?? (textOf(element) ?? "").length;
    lengths.set(element, length);
    return length;
  };
  let taken = 0;
  for (const [element, block] of ranked) {
    if (!element.checkVisibility()) continue;
    // A short block comes with the card around it. Of a very large block, only the matches are taken.
    let context = element;
    for (const above of ancestors(element)) {
      if (above.childElementCount > 20 || lengthOf(above) > 400) break;
      context = above;
    }
    for (const node of lengthOf(context) > 2000 ? block.nodes.slice(0, MAX_BLOCKS) : [context]) {
      const heading = headingBefore(headings, node);
      nodes.push(node, ...(heading ? [heading] : []));
    }
    if (++taken === MAX_BLOCKS) break;
  }
  return { nodes, pattern };
}
