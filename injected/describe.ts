// Turns one element of a walk into its facts, given what it inherits.
import type { Display, Element as ElementFacts, WalkOptions } from "../lib/generated/facts.js";
import { areaBox } from "./areas.js";
import {
  attrOf,
  boxOf,
  firstChildOf,
  focusedElement,
  holds,
  matches,
  rectOf,
  setOf,
  shadowOf,
  tagOf,
} from "./dom.js";
import {
  addHints,
  addLabels,
  attrsOf,
  descriptions,
  fieldOf,
  hrefOf,
  isFieldTag,
  isFormControl,
  Flag,
} from "./element.js";
import { type Band, bandOf } from "./extent.js";
import { hitAtCentre, type Layers } from "./layers.js";
import { TextStyles, boxStyleOf } from "./styles.js";
import { idOf, type Place, placeOf } from "./registry.js";
import { frameIds, listening, suspect } from "./survey.js";
import { withFurniture } from "./watch/text.js";

/** An element, and what it hands down to its children. */
export interface Scope {
  element: Element;
  style: CSSStyleDeclaration;
  depth: number;
  facts: ElementFacts | undefined;
  /** Its text style's index, or -1 until a text needs it. */
  textStyle: number;
  /** The nearest background colour. */
  behind: string;
  band: Band;
  cursor: string;
  pre: boolean;
  /** Nothing in it is skipped. */
  whole: boolean;
  onTop: boolean;
  /** It takes clicks with no role to say why, so that its children may be the real targets. */
  delegates: boolean;
}

const OPERABLE = setOf("button input select textarea summary canvas video audio iframe frame area");
const NAMED = setOf(
  "label form table nav main aside header footer dialog section article fieldset ul ol menu",
);
const DRAWN = setOf("img svg br hr del s code kbd progress meter object embed");
const SHAPES = setOf("rect circle ellipse path polygon image");
const HOSTS = setOf("div span section article aside header footer main nav p");
const SCRIPTED = setOf("role tabindex contenteditable draggable");
const INVITING = /^(pointer|grab|move|.*-resize)$/;
const MAX_HIT_TESTS = 20;
const FRAME_TAGS = setOf("iframe frame object embed");

/** Hosts that have been checked once. Those that look hollow are checked on every walk. */
const checked = new WeakMap<Element, boolean>();

function isAlike(element: Element): boolean {
  const twin = element.nextElementSibling ?? element.previousElementSibling;
  const firstClass = (of: Element): string | undefined => attrOf(of, "class")?.split(" ")[0];
  if (!(twin instanceof Element) || tagOf(twin) !== tagOf(element)) return false;
  return /^(li|tr|td)$/.test(tagOf(element)) || firstClass(twin) === firstClass(element);
}

export class Describer {
  readonly textStyles: TextStyles;
  /** The places that the walk was asked for, with their ids. */
  readonly wanted: Map<Place | undefined, number>;
  private readonly options: WalkOptions;
  private readonly layers: Layers | undefined;
  private readonly masks: string;
  private readonly focused = focusedElement();
  private readonly baseIsOwn = URL.parse(document.baseURI)?.origin === location.origin;
  private readonly unbounded: boolean;
  private hitTests = 0;
  private measured: [Element, DOMRect] | undefined;

  constructor(options: WalkOptions, layers: Layers | undefined) {
    this.options = options;
    this.layers = layers;
    this.textStyles = new TextStyles(options.allElements);
    this.wanted = new Map(options.include.map((id) => [placeOf(id), id]));
    this.unbounded = options.extent.kind === "whole" && !options.allElements && !layers?.veil;
    this.masks = options.masks.join(",");
  }

  rootScope(behind: string, band: Band, whole: boolean): Scope {
    const element = document.documentElement ?? document.createElement("html");
    const style = getComputedStyle(element);
    return {
      element,
      style,
      depth: 0,
      facts: undefined,
      textStyle: -1,
      behind,
      band,
      cursor: "auto",
      pre: false,
      whole,
      onTop: false,
      delegates: false,
    };
  }

  scopeOf(element: Element, style: CSSStyleDeclaration, outer: Scope): Scope {
    const { behind, band, cursor, pre, whole, onTop } = outer;
    return {
      element,
      style,
      depth: outer.depth + 1,
      facts: undefined,
      textStyle: -1,
      behind,
      band,
      cursor,
      pre,
      whole,
      onTop,
      delegates: false,
    };
  }

  /** An element's box is asked for twice in a row: to decide whether to enter it, and to describe it. */
  boxOf(element: Element): DOMRect {
    if (this.measured?.[0] !== element) this.measured = [element, boxOf(element)];
    return this.measured[1];
  }

  textStyleOf(scope: Scope): number {
    if (scope.textStyle < 0)
      scope.textStyle = this.textStyles.indexOf(scope.element, scope.style, scope.behind);
    return scope.textStyle;
  }

  /** The element's facts, or nothing for an inline wrapper that adds none. Fills in `scope`. */
  describe(
    element: Element,
    tag: string,
    display: Display,
    scope: Scope,
    outer: Scope,
  ): ElementFacts | undefined {
    const { style } = scope;
    const { allElements } = this.options;
    const boxStyle = boxStyleOf(element, style, display);
    let attrs = attrsOf(element, tag, allElements);
    if (this.options.metadata && display !== "inline") attrs = withFurniture(element, attrs);
    if (this.options.metadata && tag === "html") attrs = [...(attrs ?? []), ...descriptions()];
    const href =
      tag === "a" || tag === "area" ? (attrOf(element, "href") ?? attrOf(element, "xlink:href")) : null;
    // To the recorder a link is only its text, and links are most of what a large page costs.
    const plain =
      display === "inline" && !boxStyle && !attrs && !(this.masks && matches(element, this.masks));
    if (this.options.flattenInlines && plain && (tag === "a" || tag === "span" || tag === "code")) {
      this.checkForClosedRoot(element, tag, display);
      return undefined;
    }
    let flags = this.flagsOf(element, scope, outer);
    if (boxStyle?.background) scope.behind = boxStyle.background;
    if (display !== "inline" || tag === "code") {
      scope.pre = style.whiteSpaceCollapse !== "collapse";
    }
    this.checkForClosedRoot(element, tag, display);

    const native = href !== null || OPERABLE.has(tag);
    const wanted = this.wanted.size > 0 && this.wanted.has(element);
    const inert = !native && !boxStyle && !attrs && !flags && !allElements && !wanted;
    const drawn = DRAWN.has(tag) || SHAPES.has(tag);
    if (inert && display === "inline" && !drawn && tag !== "label") return undefined;

    const facts: ElementFacts = { tag, display };
    if (attrs) facts.attrs = attrs;
    // Markup has the address among its attributes.
    if (href !== null) facts.href = allElements ? "" : hrefOf(href, this.baseIsOwn);
    scope.facts = facts;
    // A box costs as much as all of an element's styles. Where nothing is skipped by its place, a
    // plain block or a link of bare text needs none: its texts have theirs.
    if (this.unbounded && !boxStyle && !flags && !drawn && !NAMED.has(tag) && tag !== "pre") {
      const bareLink =
        href !== null && display === "inline" && !element.firstElementChild && firstChildOf(element);
      const plain = !attrs?.some(([name]) => name !== "title") && style.visibility === "visible";
      if (plain && bareLink) facts.id = idOf(element);
      if (plain && (bareLink || !native) && scope.depth > 2 && !outer.delegates) return facts;
    }

    const box = tag === "area" && element instanceof HTMLAreaElement ? areaBox(element) : this.boxOf(element);
    facts.rect = rectOf(box);
    if (boxStyle) facts.boxStyle = boxStyle;
    // A box that is moved is judged by how far it is from its parent's.
    if (outer.facts && (boxStyle?.position || boxStyle?.transformed))
      outer.facts.rect ??= rectOf(boxOf(outer.element));
    if (SHAPES.has(tag) && style.fill !== "none") {
      (facts.boxStyle ??= {}).background = style.fill.startsWith("url") ? "url()" : style.fill;
    }
    if (boxStyle?.scrollArea) {
      const [top, bottom] = [Math.max(box.top, outer.band.top), Math.min(box.bottom, outer.band.bottom)];
      // A pane that is off screen is read like one that is on it.
      const seen = top < bottom ? ([top, bottom] as const) : ([box.top, box.bottom] as const);
      if (boxStyle.scrollArea[3] > box.height)
        scope.band = bandOf(...seen, boxStyle.scrollArea[1], boxStyle.scrollArea[3]);
    }
    if (boxStyle?.position === "fixed") scope.band = bandOf(0, innerHeight, 0, innerHeight);
    if (
      boxStyle?.position &&
      boxStyle.position !== "relative" &&
      !scope.onTop &&
      this.layers?.isOnTop(element, box)
    ) {
      flags |= Flag.onTop;
    }
    if (outer.band.aside || ((tag === "nav" || tag === "aside") && box.width < innerWidth / 2)) {
      if (!scope.band.aside) scope.band = { ...scope.band, aside: true };
    }
    if (tag === "dialog" && matches(element, ":modal")) flags |= Flag.modal;
    scope.onTop ||= (flags & (Flag.onTop | Flag.modal)) !== 0;
    if (FRAME_TAGS.has(tag)) {
      const frame = frameIds.get(element);
      if (frame) facts.frame = frame;
    }

    const scripted = !native && attrs?.some(([name]) => SCRIPTED.has(name));
    const operable =
      native || scripted || (flags & (Flag.clickListener | Flag.pointerCursor | Flag.repeated)) !== 0;
    if (operable) flags |= this.describeControl(facts, element, box, scope);
    else if (drawn && style.visibility !== "visible") flags |= Flag.invisible;
    const labels = attrs?.some(([name]) => name === "aria-labelledby");
    if (labels || tag === "button" || isFieldTag(tag)) addLabels(facts, element);
    if (
      operable ||
      flags ||
      wanted ||
      boxStyle?.scrollArea ||
      NAMED.has(tag) ||
      (tag === "img" && this.options.textIds)
    ) {
      facts.id = idOf(element);
    }
    scope.delegates = !native && (flags & (Flag.clickListener | Flag.pointerCursor)) !== 0;
    scope.delegates ||= outer.delegates && /^(ul|ol|table|tbody|tr)$/.test(tag);
    if (flags) facts.flags = flags;
    return facts;
  }

  private flagsOf(element: Element, scope: Scope, outer: Scope): number {
    let flags = listening.has(element) ? Flag.clickListener : 0;
    if (!this.options.skipControls) scope.cursor = scope.style.cursor;
    if (scope.cursor !== outer.cursor && INVITING.test(scope.cursor)) flags |= Flag.pointerCursor;
    if (outer.delegates && isAlike(element)) flags |= Flag.repeated;
    if (element === this.focused && (element !== document.body || document.body.isContentEditable))
      flags |= Flag.focused;
    if (this.masks && matches(element, this.masks)) flags |= Flag.masked;
    if (this.options.select && matches(element, this.options.select)) flags |= Flag.selected;
    return flags;
  }

  private describeControl(facts: ElementFacts, element: Element, box: DOMRect, scope: Scope): number {
    let flags = scope.style.visibility === "visible" ? 0 : Flag.invisible;
    if (facts.href === undefined) {
      if (matches(element, ":disabled")) flags |= Flag.disabled;
      if (isFormControl(element)) facts.field = fieldOf(element, this.textStyleOf(scope));
    }
    if (
      facts.attrs &&
      (element as HTMLElement).isContentEditable === true &&
      attrOf(element, "contenteditable") !== null
    ) {
      flags |= Flag.editable;
    }
    const { veil } = this.layers ?? {};
    if (veil && !scope.onTop && this.hitTests < MAX_HIT_TESTS && !holds(element, veil)) {
      const hit = hitAtCentre(box);
      if (hit) this.hitTests++;
      if (hit && !holds(element, hit)) flags |= Flag.covered;
    }
    return flags;
  }

  /** An input with no box of its own, in the place of its label. */
  describeThroughLabel(control: HTMLInputElement, label: Scope): ElementFacts {
    const facts: ElementFacts = { tag: "input", display: "inlineBlock", id: idOf(control) };
    facts.rect = rectOf(boxOf(label.element));
    facts.attrs = attrsOf(control, "input", false) ?? [];
    facts.field = fieldOf(control, this.textStyleOf(label));
    facts.flags =
      (control.matches(":disabled") ? Flag.disabled : 0) |
      (label.style.visibility === "visible" ? 0 : Flag.invisible);
    addLabels(facts, control);
    return facts;
  }

  /** Adds what matters only for an element that turned out to hold no text. */
  describeWordless(facts: ElementFacts, element: Element, scope: Scope): void {
    if (this.options.skipControls) return;
    const weak = ((facts.flags ?? 0) & (Flag.clickListener | Flag.pointerCursor | Flag.repeated)) !== 0;
    const control =
      weak ||
      facts.href !== undefined ||
      OPERABLE.has(facts.tag) ||
      facts.attrs?.some(([name]) => /^(role|tabindex|draggable)$/.test(name));
    if (control) facts.rect ??= rectOf(boxOf(element));
    if (control && scope.depth > 2 && !facts.nameSources?.labels && attrOf(element, "aria-label") === null) {
      addHints(facts, element);
    }
  }

  private checkForClosedRoot(element: Element, tag: string, display: Display): void {
    const custom = tag.includes("-");
    if ((!custom && !HOSTS.has(tag)) || shadowOf(element)) return;
    const hollow = !firstChildOf(element) && element.getClientRects()[0]?.width && boxOf(element).height > 0;
    if (!hollow && !custom && (display === "inline" || tag === "p")) return;
    // A custom element gets its root when it is defined.
    const stage = custom && matches(element, ":defined");
    if ((hollow || checked.get(element) !== stage) && suspect(element)) checked.set(element, stage);
  }
}
