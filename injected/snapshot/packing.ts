// Writes a walk's nodes in the compact form that `crates/page/src/facts/packed.rs` describes and reads.
import type { Element as ElementFacts, PackedFacts } from "../../lib/generated/facts.js";

/** Keeps a coordinate, and the difference of two, within 32 bits. */
const MAX_COORDINATE = 1e9;
const toInt = (pixels: number): number =>
  Math.round(Math.max(-MAX_COORDINATE, Math.min(pixels, MAX_COORDINATE))) | 0;

export class Rows {
  readonly numbers: number[] = [];
  private id = 0;
  private top = 0;

  /** Starts a row. An `id` of 0 is none. With `boxed`, a call of `box` must follow. */
  add(index: number, id: number, boxed: boolean): void {
    this.numbers.push(4 * index + (id ? 2 : 0) + (boxed ? 1 : 0));
    if (!id) return;
    this.numbers.push(id - this.id);
    this.id = id;
  }

  box(x: number, y: number, width: number, height: number): void {
    const top = toInt(y);
    this.numbers.push(toInt(x), top - this.top, toInt(width), toInt(height));
    this.top = top;
  }
}

export function packElements(all: ElementFacts[]): Pick<PackedFacts, "elements" | "elementRows"> {
  const elements: ElementFacts[] = [];
  const rows = new Rows();
  const byTag = new Map<string, number[]>();
  for (const facts of all) {
    const { tag, display, flags, href, id, rect } = facts;
    if (href || facts.attrs || facts.boxStyle || facts.field || facts.nameSources || facts.frame) {
      rows.add(elements.push(facts) - 1, 0, false);
      continue;
    }
    let alike = byTag.get(tag);
    if (!alike) byTag.set(tag, (alike = []));
    let index = alike.find((at) => {
      const known = elements[at];
      return known?.display === display && known.flags === flags && known.href === href;
    });
    if (index === undefined) {
      const shared: ElementFacts = { tag, display };
      if (flags !== undefined) shared.flags = flags;
      if (href !== undefined) shared.href = href;
      alike.push((index = elements.push(shared) - 1));
    }
    rows.add(index, id ?? 0, rect !== undefined);
    if (rect) rows.box(rect[0], rect[1], rect[2], rect[3]);
  }
  return { elements, elementRows: rows.numbers };
}
