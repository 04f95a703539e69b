// The flat tree: what is rendered under and above a node, through shadow roots and slots.
//
// The getters that a walk calls for every node are taken from the prototypes once, which spares them
// the check in forms.ts.
import type { Rect } from "../../lib/generated/facts.js";

export function getter<Owner extends object, Key extends keyof Owner>(
  prototype: Owner,
  key: Key,
): (owner: Owner) => Owner[Key] {
  const get = Object.getOwnPropertyDescriptor(prototype, key)?.get as (this: Owner) => Owner[Key];
  return (owner) => get.call(owner);
}

export const typeOf = getter(Node.prototype, "nodeType");
export const textOf = getter(Node.prototype, "textContent");
export const tagOf = getter(Element.prototype, "localName");
export const firstChildOf = getter(Node.prototype, "firstChild");
export const nextOf = getter(Node.prototype, "nextSibling");
export const childNodesOf = getter(Node.prototype, "childNodes");
export const parentNodeOf = getter(Node.prototype, "parentNode");
const openRootOf = getter(Element.prototype, "shadowRoot");
const { getAttribute, getBoundingClientRect, matches: matchesSelector } = Element.prototype;

export const attrOf = (element: Element, name: string): string | null => getAttribute.call(element, name);
export const boxOf = (element: Element): DOMRect => getBoundingClientRect.call(element);
export const matches = (element: Element, selector: string): boolean =>
  matchesSelector.call(element, selector);
export const isElement = (node: Node): node is Element => typeOf(node) === Node.ELEMENT_NODE;

const closedRoots = new WeakMap<Element, ShadowRoot>();

/** Lets walks enter a closed shadow root that was found over the protocol. */
export function registerClosedRoot(root: ShadowRoot): void {
  closedRoots.set(root.host, root);
}

export function shadowOf(element: Element): ShadowRoot | undefined {
  return openRootOf(element) ?? closedRoots.get(element);
}

function slotOf(node: Node, host: Element): HTMLSlotElement | null {
  const closed = closedRoots.get(host);
  if (!closed) return (node as Element | Text).assignedSlot;
  return [...closed.querySelectorAll("slot")].find((slot) => slot.assignedNodes().includes(node)) ?? null;
}

export function parentOf(node: Node): Element | null {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!parent || !isElement(parent)) return null;
  return (shadowOf(parent) && slotOf(node, parent)) ?? parent;
}

/** The node's own element, then each element above it. */
export function* ancestors(node: Node | null): Generator<Element> {
  for (let at = node && (isElement(node) ? node : parentOf(node)); at; at = parentOf(at)) yield at;
}

export function contains(ancestor: Node, node: Node | null): boolean {
  for (const element of ancestors(node)) if (element === ancestor) return true;
  return false;
}

/** The document, then every shadow root in it. */
export function* allRoots(root: Document | ShadowRoot = document): Generator<Document | ShadowRoot> {
  yield root;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const shadow = shadowOf(walker.currentNode as Element);
    if (shadow) yield* allRoots(shadow);
  }
}

export const queryAllRoots = (selector: string, scopes: Iterable<ParentNode> = allRoots()): Element[] =>
  [...scopes].flatMap((root) => Array.from(root.querySelectorAll(selector)));

/** The shadow roots that contain the node, innermost first. */
export function* enclosingRoots(node: Node): Generator<ShadowRoot> {
  for (let root = node.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) yield root;
}

/** Follows `pick` down through shadow roots. */
function deepest(pick: (root: Document | ShadowRoot) => Element | null): Element | null {
  let found = pick(document);
  for (;;) {
    const shadow = found && shadowOf(found);
    const inner = shadow && pick(shadow);
    if (!inner || inner.getRootNode() !== shadow) return found;
    found = inner;
  }
}

export const elementAt = (x: number, y: number): Element | null =>
  deepest((root) => {
    const top = root.elementFromPoint(x, y);
    // For slotted text the browser returns the host, though the text is rendered inside the root.
    const slotted = root instanceof ShadowRoot && top === root.host;
    return slotted ? (root.elementsFromPoint(x, y).find((at) => at.getRootNode() === root) ?? top) : top;
  });

export const focusedElement = (): Element | null => deepest((root) => root.activeElement);

export function rectOf({ x, y, width, height }: DOMRect): Rect {
  return [Math.round(x), Math.round(y), Math.round(width), Math.round(height)];
}

export function rangeOf(node: Node): Range {
  const range = new Range();
  range.selectNodeContents(node);
  return range;
}

/** Creates an HTML element, even in an SVG or XML document. */
export const createHtml = (tag: string): HTMLElement =>
  document.createElementNS("http://www.w3.org/1999/xhtml", tag);

export const setOf = (list: string): Set<string> => new Set(list.split(" "));
