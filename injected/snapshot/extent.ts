// Which parts of the document a walk enters, and which it skips.
import type { WalkOptions } from "../../lib/generated/facts.js";
import { frameOwners } from "../dom/discovery.js";
import { nodeOf, resolveId } from "../dom/ids.js";
import { changes } from "../dom/mutations.js";
import { ancestors, boxOf, focusedElement, isElement } from "../dom/tree.js";
import { Layers } from "./layers.js";
import { findMatches } from "./search.js";

/** Where skipped content is: above, below, or unknown. */
export type Side = "^" | "v" | "?";

/** The vertical range of the viewport in which a scroll container shows its content. */
export interface Scrollport {
  top: number;
  bottom: number;
  /** Nothing above this can be scrolled to. */
  origin: number;
  /** So short that a read takes in what is above the scroll position too. */
  short: boolean;
  /** It is navigation or an aside, which may take only a small part of a read. */
  aside?: boolean;
}

const SHORT_SCREENS = 4;
const ASIDE_SHARE = 5;

export function scrollportOf(
  top: number,
  bottom: number,
  scrollTop: number,
  scrollHeight: number,
): Scrollport {
  return { top, bottom, origin: scrollTop, short: scrollHeight <= SHORT_SCREENS * innerHeight };
}

function holdsScrollingPane(node: Node): boolean {
  const scrolls = (element: Element): boolean =>
    element.scrollHeight > element.clientHeight + 1 &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);
  return isElement(node) && [node, ...node.querySelectorAll("*")].some(scrolls);
}

export class Extent {
  /** Nothing is skipped. */
  readonly whole: boolean;
  /** Nodes that are walked with all that is in them. */
  readonly kept = new Set<Node>();
  /** For each element that must be entered, the children that lead to something wanted. */
  readonly paths = new Map<Node, Set<Node>>();
  /** The search's pattern, which selects chunks of a long text. */
  readonly pattern: RegExp | undefined;
  /** Boxes play no part: only what is kept is walked. */
  readonly sparse: boolean;
  private readonly isRead: boolean;
  /** The node that a read continues from, until the walk reaches it. */
  private start: Node | undefined;
  private chars = 0;
  private asideChars = 0;

  constructor({ extent, include, frames }: WalkOptions, layers: Layers | undefined) {
    const found = extent.kind === "search" ? findMatches(extent.terms) : undefined;
    this.whole = extent.kind === "whole" || (extent.kind === "search" && !found);
    this.sparse = extent.kind === "included" || found !== undefined;
    this.isRead = extent.kind === "window";
    this.pattern = found?.pattern;
    if (this.whole) return;
    if (extent.kind === "window") [this.chars, this.asideChars] = [extent.chars, extent.chars / ASIDE_SHARE];

    for (const node of found?.nodes ?? []) this.keep(node);
    for (const id of include) {
      const target = id === 0 ? focusedElement() : resolveId(id);
      if (!target || target === document.body) continue;
      if (this.isRead) this.addPathTo((this.start = nodeOf(target)));
      else this.keep(nodeOf(target));
    }
    for (const frame of frames) {
      const owner = frameOwners.get(frame)?.deref();
      if (owner) this.keep(owner);
    }
    for (const element of layers?.onScreen ?? []) this.addPathTo(element);
    if (extent.kind !== "viewport") return;
    const opened = [...changes.restyled].filter((element) => {
      const { top, height } = boxOf(element);
      return height > 0 && top >= 0 && top < innerHeight;
    });
    for (const node of [...changes.touched, ...opened]) {
      if (!node.isConnected || (node.textContent ?? "").length >= 500) continue;
      // The walk before the action skipped what a pane clips, so all of that would count as new.
      if (holdsScrollingPane(node)) this.addPathTo(node);
      else this.keep(node);
    }
  }

  private keep(node: Node): void {
    this.kept.add(node);
    this.addPathTo(node);
    for (const label of (node as Partial<HTMLInputElement>).labels ?? []) {
      if (label instanceof HTMLLabelElement && !this.kept.has(label)) this.keep(label);
    }
  }

  private addPathTo(node: Node): void {
    let child = node;
    for (const element of ancestors(node)) {
      if (element === node) continue;
      const known = this.paths.get(element);
      this.paths.set(element, (known ?? new Set<Node>()).add(child));
      if (known) return;
      child = element;
    }
  }

  visit(node: Node): void {
    if (node === this.start) this.start = undefined;
  }

  /** Counts text towards a read's limit. Text above the scroll position is not counted. */
  spend(chars: number, bottom: number, scrollport: Scrollport): void {
    if (bottom <= scrollport.top || this.start) return;
    this.chars -= chars;
    if (scrollport.aside) this.asideChars -= chars;
  }

  private isExhausted(scrollport: Scrollport): boolean {
    return this.start !== undefined || this.chars <= 0 || (scrollport.aside === true && this.asideChars <= 0);
  }

  /** Whether it is worth measuring a box, to ask if it is skipped. */
  canSkip(scrollport: Scrollport): boolean {
    return (
      this.isExhausted(scrollport) ||
      (scrollport.top > scrollport.origin && !(this.isRead && scrollport.short))
    );
  }

  /** The side on which a box with this top and bottom is skipped, if it is. */
  skips(top: number, bottom: number, scrollport: Scrollport): Side | undefined {
    if (bottom <= scrollport.top && bottom > scrollport.origin)
      return this.isRead && scrollport.short ? undefined : "^";
    return top >= scrollport.bottom && this.isExhausted(scrollport) ? "v" : undefined;
  }
}
