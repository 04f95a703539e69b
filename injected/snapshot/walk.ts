// The one pass over a document that every view is made from.
import type {
  Element as ElementFacts,
  PackedFacts,
  DocumentInfo,
  WalkOptions,
} from "../../lib/generated/facts.js";
import { isFieldTag } from "../dom/controls.js";
import { editorOfInput, findEditors } from "../dom/editors.js";
import { chunkRange, idOf, type NodeOrRange } from "../dom/ids.js";
import { observeMutations, observeRoot } from "../dom/mutations.js";
import {
  boxOf,
  childNodesOf,
  firstChildOf,
  isElement,
  matches,
  nextOf,
  rectOf,
  setOf,
  shadowOf,
  tagOf,
  typeOf,
} from "../dom/tree.js";
import { pageScroller, viewportOverflowSource } from "../dom/viewport.js";
import { Describer, type Scope } from "./describe.js";
import { hiddenControlOf } from "./element.js";
import { Extent, scrollportOf, type Side } from "./extent.js";
import { generatedText, generatedTextSelector, type Pseudo } from "./generated-text.js";
import { Layers } from "./layers.js";
import { packElements, Rows } from "./packing.js";
import { displayOf, scrollAreaOf } from "./styles.js";

const MAX_NODES = 1_000_000;
const MAX_CHARS = 20_000_000;
const MAX_DEPTH = 600;
const MAX_MS = 15_000;
/** A long walk calls the binding below this often, or the watchdog would take it for a hung script. */
const HEARTBEAT_MS = 200;
declare const followspotWalking: ((payload: string) => void) | undefined;
/** Long texts are walked in chunks of about this length, so that a read can start inside one. */
const CHUNK_SIZE = 800;
/** When two siblings this far apart are both skipped, so is all between them. */
const STRIDE = 32;

const NEVER_TEXT = setOf("script style noscript template head title desc defs metadata");
const NO_CHILDREN = setOf("iframe frame video audio progress meter img br");
const BLANK = /^[ \t\r\n\f]*$/;

/** Set by the recorder, to follow the walks that take in unrendered content. */
export const scanHooks: { begin?: () => void; enterRoot?: (root: ShadowRoot) => void } = {};

class Walker {
  order = "";
  readonly elements: ElementFacts[] = [];
  readonly texts: string[] = [];
  readonly textRows = new Rows();
  readonly gaps: number[] = [];
  readonly describer: Describer;
  truncated = false;
  private readonly extent: Extent;
  private readonly options: WalkOptions;
  private readonly range = new Range();
  private readonly generated = generatedTextSelector();
  private readonly deadline = performance.now() + MAX_MS;
  private lastHeartbeat = performance.now();
  private readonly viewportHeight = innerHeight;
  private nodes = 0;
  private chars = 0;
  private textCount = 0;
  private exhausted = false;
  private last = "";

  constructor(options: WalkOptions) {
    // Overlays matter for skipping by position and for actions. A walk without controls needs neither.
    const layers = options.extent.kind === "included" || options.skipControls ? undefined : new Layers();
    this.options = options;
    this.extent = new Extent(options, layers);
    this.describer = new Describer(options, layers);
  }

  private step(step: string): void {
    this.order += step;
    this.last = step;
  }

  private skip(side: Side, first?: NodeOrRange): void {
    if (this.last === side) return;
    this.step(side);
    this.gaps.push(first && this.options.textIds ? idOf(first) : 0);
  }

  /** A text's id, if the walk gives texts ids or was asked for this one. */
  private idOf(target: NodeOrRange): number {
    return this.options.textIds ? idOf(target) : (this.describer.wanted.get(target) ?? 0);
  }

  private textBox(text: Text): DOMRect {
    this.range.selectNodeContents(text);
    return this.range.getBoundingClientRect();
  }

  /** The side on which an element is skipped, if it is. Content may overflow its box. */
  private sideOf(element: Element, scope: Scope): Side | undefined {
    if (!this.extent.canSkip(scope.scrollport)) return undefined;
    const { top, bottom, width, height } = this.describer.boxOf(element);
    if (height === 0 && (width === 0 || firstChildOf(element))) return undefined;
    const side = this.extent.skips(top, bottom, scope.scrollport);
    if (side !== "^" || !(element.scrollHeight > height + 1)) return side;
    const overflows = getComputedStyle(element).overflowY === "visible";
    return overflows ? this.extent.skips(top, top + element.scrollHeight, scope.scrollport) : side;
  }

  private children(element: Element, tag: string, scope: Scope): void {
    const shadow = shadowOf(element);
    if (shadow) findEditors(shadow);
    if (shadow && this.options.extent.kind === "viewport") observeRoot(shadow);
    if (shadow && this.options.unrendered) scanHooks.enterRoot?.(shadow);
    const assigned = tag === "slot" ? (element as HTMLSlotElement).assignedNodes?.() : undefined;
    if (scope.whole && !assigned?.length) {
      for (let node = firstChildOf(shadow ?? element); node && !this.exhausted; node = nextOf(node)) {
        this.node(node, scope);
      }
      return;
    }
    const nodes = assigned?.length ? assigned : childNodesOf(shadow ?? element);
    const paths = scope.whole ? undefined : this.extent.paths.get(element);
    const wanted = paths && new Set(paths);
    if (this.extent.sparse && !scope.whole) return this.sparseChildren(wanted ?? [], scope);
    for (let at = 0, { length } = nodes; at < length && !this.exhausted; at++) {
      const node = nodes[at] as Node;
      const side = !scope.whole && !wanted?.delete(node) && isElement(node) && this.sideOf(node, scope);
      if (!side) {
        this.node(node, scope);
        continue;
      }
      this.skip(side, node);
      for (;;) {
        const ahead = [nodes[at + STRIDE], nodes[at + STRIDE + 1]].find((next) => next && isElement(next));
        if (!ahead || this.sideOf(ahead as Element, scope) !== side) break;
        at += STRIDE - 1;
      }
    }
    // Nodes that a stride passed over though they are on screen, such as a fixed banner in a long list.
    for (const node of wanted ?? []) this.node(node, scope);
  }

  private sparseChildren(wanted: Iterable<Node>, scope: Scope): void {
    const inOrder = [...wanted].toSorted((a, b) =>
      a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1,
    );
    let previous: Node | null = null;
    for (const node of inOrder) {
      if (node.previousSibling !== previous) this.skip("?");
      this.node(node, scope);
      previous = node;
    }
    if (previous?.nextSibling) this.skip("?");
  }

  private checkBudget(): void {
    const now = performance.now();
    this.exhausted ||= this.nodes > MAX_NODES || now > this.deadline;
    if (now - this.lastHeartbeat < HEARTBEAT_MS) return;
    this.lastHeartbeat = now;
    if (typeof followspotWalking === "function") followspotWalking("");
  }

  private node(node: Node, scope: Scope): void {
    if (++this.nodes % 256 === 0) this.checkBudget();
    this.truncated ||= this.exhausted;
    this.extent.visit(node);
    const type = typeOf(node);
    if (type === Node.ELEMENT_NODE) this.element(node as Element, scope);
    else if (type === Node.TEXT_NODE || type === Node.CDATA_SECTION_NODE) this.text(node as Text, scope);
    else if (type === Node.COMMENT_NODE && this.options.unrendered) {
      this.push("c", (node as Comment).data, 0);
    }
  }

  private push(step: "t" | "c", text: string, textStyle: number, box?: DOMRect, id = 0): void {
    const room = MAX_CHARS - this.chars;
    if (text.length > room) this.truncated = this.exhausted = true;
    this.chars += text.length;
    this.texts.push(text.length > room ? text.slice(0, Math.max(room, 0)) : text);
    this.textRows.add(textStyle, id, box !== undefined);
    if (box) this.textRows.box(box.x, box.y, box.width, box.height);
    this.step(step);
  }

  private text(text: Text, scope: Scope): void {
    const { data } = text;
    if (BLANK.test(data)) {
      if (scope.pre) this.push("t", data, this.describer.textStyleOf(scope));
      else if (this.last === "t" || this.last === ")" || (this.options.allElements && this.last === "("))
        this.step(" ");
      return;
    }
    const bounded = !scope.whole && !this.extent.sparse;
    if (data.length > 2 * CHUNK_SIZE && (bounded || this.options.textIds || this.extent.kept.has(text)))
      this.longText(text, scope, bounded);
    else this.textRun(data, text, this.textBox(text), scope, bounded);
  }

  private textRun(
    data: string,
    target: NodeOrRange,
    box: DOMRect,
    scope: Scope,
    bounded: boolean,
  ): Side | undefined {
    const side =
      bounded && box.height > 0 ? this.extent.skips(box.top, box.bottom, scope.scrollport) : undefined;
    if (side) this.skip(side, target);
    else {
      if (!this.extent.whole)
        this.extent.spend(scope.pre ? data.length : data.trim().length, box.bottom, scope.scrollport);
      this.textCount++;
      this.push("t", data, this.describer.textStyleOf(scope), box, this.idOf(target));
    }
    return side;
  }

  private longText(text: Text, scope: Scope, bounded: boolean): void {
    const { data } = text;
    const count = Math.ceil(data.length / CHUNK_SIZE);
    const boundary = (index: number): number => {
      const from = Math.min(index * CHUNK_SIZE, data.length);
      const ahead = from === 0 ? "" : data.slice(from, from + CHUNK_SIZE / 2);
      return (
        from + (ahead.indexOf("\n") + 1 || ahead.indexOf(" ") + 1 || Number(/^[\udc00-\udfff]/.test(ahead)))
      );
    };
    const chunk = (index: number): Range => chunkRange(text, boundary(index), boundary(index + 1));
    let first = 0;
    for (let past = bounded ? count : 0; first < past;) {
      const middle = (first + past) >> 1;
      const { top, bottom } = chunk(middle).getBoundingClientRect();
      if (this.extent.skips(top, bottom, scope.scrollport) === "^") first = middle + 1;
      else past = middle;
    }
    if (first > 0) this.skip("^", text);
    // Measuring a chunk costs as much as the whole text, so a search measures once.
    const box = bounded ? undefined : this.textBox(text);
    for (let index = first; index < count && !this.exhausted; index++) {
      const part = data.slice(boundary(index), boundary(index + 1));
      if (this.extent.pattern && part.search(this.extent.pattern) < 0) this.skip("?");
      else {
        const range = chunk(index);
        if (this.textRun(part, range, box ?? range.getBoundingClientRect(), scope, bounded) === "v") return;
      }
    }
  }

  element(element: Element, outer: Scope): void {
    const tag = tagOf(element);
    if (NEVER_TEXT.has(tag)) return;
    // Its editor stands for it.
    if ((editorOfInput(element) ?? element) !== element && !this.options.unrendered) return;
    if (outer.depth >= MAX_DEPTH) {
      this.truncated = true;
      return;
    }
    const style = getComputedStyle(element);
    // An image map's links have no display of their own.
    const display = tag === "area" && !this.options.skipControls ? "inlineBlock" : displayOf(style.display);
    if (display === "none" && !this.options.unrendered) return;

    const scope = this.describer.scopeOf(element, style, outer);
    scope.whole ||= this.extent.kept.has(element);
    const facts = this.describer.describe(element, tag, display, scope, outer);
    if (facts) {
      this.elements.push(facts);
      this.step("(");
      if (facts.id !== undefined && facts.rect && !scope.whole) {
        this.extent.spend(8, facts.rect[1] + facts.rect[3], scope.scrollport);
      }
      // A table's row is read whole or not at all, and so is a control, whose text is its name.
      const unit = tag === "a" || tag === "button" || tag === "label" || display === "row";
      scope.whole ||= unit && !this.extent.sparse && (facts.rect?.[3] ?? 0) < this.viewportHeight;
    }
    const control = tag === "label" && element instanceof HTMLLabelElement && hiddenControlOf(element);
    if (control) {
      this.elements.push(this.describer.describeThroughLabel(control, scope));
      this.step("()");
    }

    const { textCount } = this;
    const closed = tag === "details" && !(element as HTMLDetailsElement).open;
    if (closed || (display !== "inline" && style.contentVisibility === "hidden"))
      this.collapsed(element, scope, closed);
    else if (!isFieldTag(tag) && !NO_CHILDREN.has(tag)) {
      const generated = this.generated !== undefined && matches(element, this.generated);
      if (generated) this.pseudo(element, "::before", scope);
      this.children(element, tag, scope);
      if (generated) this.pseudo(element, "::after", scope);
    }
    if (!facts) return;
    if (this.textCount === textCount) this.describer.describeTextless(facts, element, scope);
    this.step(")");
  }

  private pseudo(element: Element, pseudo: Pseudo, scope: Scope): void {
    const [text, style] = generatedText(element, pseudo) ?? [];
    if (!text || !style) return;
    const background = style.backgroundColor.startsWith("rgb(") ? style.backgroundColor : undefined;
    const box = boxOf(element);
    this.elements.push({
      tag: "span",
      display: displayOf(style.display),
      rect: rectOf(box),
      boxStyle: { opacity: Number(style.opacity), ...(background && { background }) },
    });
    this.step("(");
    this.textCount++;
    const textStyle = this.describer.textStyles.indexOf(element, style, background ?? scope.background);
    this.push("t", text, textStyle, box, this.options.textIds ? idOf(element) : 0);
    this.step(")");
  }

  /** Content that reports boxes but is not rendered: closed `details`, and `content-visibility: hidden`. */
  private collapsed(element: Element, scope: Scope, details: boolean): void {
    const summary = details ? element.querySelector(":scope > summary") : null;
    if (summary) this.element(summary, scope);
    if (!this.options.unrendered) return;
    this.elements.push({ tag: "div", display: "none" });
    this.step("(");
    for (const node of childNodesOf(element)) if (node !== summary) this.node(node, scope);
    this.step(")");
  }

  document(info: DocumentInfo): void {
    const root = document.documentElement;
    const scrollport = scrollportOf(0, innerHeight, info.scrollArea[1], info.scrollArea[3]);
    const scope = this.describer.rootScope(info.canvas, scrollport, this.extent.whole);
    for (const node of document.childNodes) if (node === root || !isElement(node)) this.node(node, scope);
  }
}

function documentInfo(): DocumentInfo {
  const root = document.documentElement as Element | null;
  const info: DocumentInfo = {
    url: location.href.slice(0, 8192),
    title: document.title.slice(0, 2000),
    viewport: [0, 0, innerWidth, innerHeight],
    scrollArea: [0, 0, innerWidth, innerHeight],
    canvas: "rgb(255, 255, 255)",
    parsing: document.readyState === "loading",
    truncated: false,
  };
  if (!root) return info;
  const { colorScheme } = getComputedStyle(root);
  const declared = colorScheme === "normal" ? document.head?.querySelector("meta[name=color-scheme]") : null;
  const schemes = declared?.getAttribute("content") ?? colorScheme;
  if (
    schemes.includes("dark") &&
    (!schemes.includes("light") || matchMedia("(prefers-color-scheme: dark)").matches)
  ) {
    info.canvas = "rgb(18, 18, 18)";
  }
  const viewport = new DOMRect(...info.viewport);
  info.scrollArea = scrollAreaOf(pageScroller(), viewport, getComputedStyle(document.body ?? root));
  // Only horizontally: a page locks vertical scrolling just while a dialog is open.
  if (/hidden|clip/.test(getComputedStyle(viewportOverflowSource()).overflowX)) {
    [info.scrollArea[0], info.scrollArea[2]] = [0, innerWidth];
  }
  return info;
}

/** Walks the document. With `begin`, changes are watched from now on. */
export function walk(options: WalkOptions, begin = false): PackedFacts {
  if (begin) observeMutations();
  // A partial walk would not hand over every shadow root again.
  if (options.unrendered && options.extent.kind === "whole") scanHooks.begin?.();
  findEditors(document);
  const info = documentInfo();
  const walker = new Walker(options);
  walker.document(info);
  info.truncated = walker.truncated;
  const { order, elements, texts, textRows, gaps } = walker;
  const textStyles = walker.describer.textStyles.list;
  return { info, order, ...packElements(elements), texts, textRows: textRows.numbers, textStyles, gaps };
}
