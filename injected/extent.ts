// Which parts of the document a walk enters, and which it skips.
import type { WalkOptions } from "../lib/generated/facts.js";
import { changes } from "./changes.js";
import { boxOf, focusedElement, lineage } from "./dom.js";
import type { Layers } from "./layers.js";
import { nodeIn, placeOf } from "./registry.js";
import { partsHolding } from "./search.js";
import { frameOwners } from "./survey.js";

/** Skipped above, below, or wherever it is. */
export type Side = "^" | "v" | "?";

/** The stretch of the viewport in which a scrolling box shows its content. */
export interface Band {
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

export function bandOf(top: number, bottom: number, reachTop: number, reachHeight: number): Band {
  return { top, bottom, origin: reachTop, short: reachHeight <= SHORT_SCREENS * innerHeight };
}

export class Extent {
  /** Nothing is skipped. */
  readonly whole: boolean;
  /** Nodes that are walked with all that is in them. */
  readonly kept = new Set<Node>();
  /** For each element that must be entered, the children that lead to something wanted. */
  readonly paths = new Map<Node, Set<Node>>();
  /** What a search looks for, to pick stretches of a long text. */
  readonly pattern: RegExp | undefined;
  /** Boxes play no part: only what is kept is walked. */
  readonly sparse: boolean;
  private readonly reads: boolean;
  /** Where a read goes on from, until the walk gets there. */
  private start: Node | undefined;
  private chars = 0;
  private asideChars = 0;

  constructor({ extent, include, frames }: WalkOptions, layers: Layers | undefined) {
    const parts = extent.kind === "search" ? partsHolding(extent.terms) : undefined;
    this.whole = extent.kind === "whole" || (extent.kind === "search" && !parts);
    this.sparse = extent.kind === "included" || parts !== undefined;
    this.reads = extent.kind === "window";
    this.pattern = parts?.pattern;
    if (this.whole) return;
    if (extent.kind === "window") [this.chars, this.asideChars] = [extent.chars, extent.chars / ASIDE_SHARE];

    for (const node of parts?.nodes ?? []) this.keep(node);
    for (const id of include) {
      const place = id === 0 ? focusedElement() : placeOf(id);
      if (!place || place === document.body) continue;
      if (this.reads) this.reach((this.start = nodeIn(place)));
      else this.keep(nodeIn(place));
    }
    for (const frame of frames) {
      const owner = frameOwners.get(frame)?.deref();
      if (owner) this.keep(owner);
    }
    for (const element of layers?.showing ?? []) this.reach(element);
    if (extent.kind !== "viewport") return;
    const opened = [...changes.restyled].filter((element) => {
      const { top, height } = boxOf(element);
      return height > 0 && top >= 0 && top < innerHeight;
    });
    for (const node of [...changes.touched, ...opened]) {
      if (node.isConnected && (node.textContent ?? "").length < 500) this.keep(node);
    }
  }

  private keep(node: Node): void {
    this.kept.add(node);
    this.reach(node);
    for (const label of (node as Partial<HTMLInputElement>).labels ?? []) {
      if (label instanceof HTMLLabelElement && !this.kept.has(label)) this.keep(label);
    }
  }

  private reach(node: Node): void {
    let child = node;
    for (const element of lineage(node)) {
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

  /** Counts text towards a read's bound. What is above the scroll position comes free. */
  spend(chars: number, bottom: number, band: Band): void {
    if (bottom <= band.top || this.start) return;
    this.chars -= chars;
    if (band.aside) this.asideChars -= chars;
  }

  private isSpent(band: Band): boolean {
    return this.start !== undefined || this.chars <= 0 || (band.aside === true && this.asideChars <= 0);
  }

  /** Whether it is worth measuring a box, to ask if it is skipped. */
  canSkip(band: Band): boolean {
    return this.isSpent(band) || (band.top > band.origin && !(this.reads && band.short));
  }

  /** Why something with this top and bottom is skipped, if it is. */
  skips(top: number, bottom: number, band: Band): Side | undefined {
    if (bottom <= band.top && bottom > band.origin) return this.reads && band.short ? undefined : "^";
    return top >= band.bottom && this.isSpent(band) ? "v" : undefined;
  }
}
