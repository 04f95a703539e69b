// Turns one element of a walk into its facts, given what it inherits.
import type { Display, Element as ElementFacts, WalkOptions } from "../../lib/generated/facts.js";
import { isFieldTag, isFormControl } from "../dom/controls.js";
import { addCandidate, frameIds, hasListener } from "../dom/discovery.js";
import { inputOfEditor } from "../dom/editors.js";
import { idOf, type NodeOrRange, resolveId } from "../dom/ids.js";
import { areaBox } from "../dom/image-maps.js";
import {
  attrOf,
  boxOf,
  contains,
  firstChildOf,
  focusedElement,
  matches,
  rectOf,
  setOf,
  shadowOf,
  tagOf,
} from "../dom/tree.js";
import { addHints, addLabels, attrsOf, fieldOf, Flag, hrefOf, metaDescriptions } from "./element.js";
import { type Scrollport, scrollportOf } from "./extent.js";
import { elementAtCentre, Layers } from "./layers.js";
import { boxStyleOf, TextStyles } from "./styles.js";

/** An element, and what its children inherit. */
export interface Scope {
  element: Element;
  style: CSSStyleDeclaration;
  depth: number;
  facts: ElementFacts | undefined;
  /** Its text style's index, or -1 until a text needs it. */
  textStyle: number;
  /** The nearest background colour. */
  background: string;
  scrollport: Scrollport;
  cursor: string;
  pre: boolean;
  /** Nothing in it is skipped. */
  whole: boolean;
  onTop: boolean;
  /** It is clickable but has no role, so it may handle clicks for its children (event delegation). */
  delegates: boolean;
}

type Inherited = Omit<Scope, "element" | "style" | "facts" | "textStyle" | "delegates">;

/** Any of these makes an element clickable, though it has no role. */
const CLICKABLE = Flag.clickListener | Flag.pointerCursor | Flag.repeated;
const CONTROL_TAGS = setOf("button input select textarea summary canvas video audio iframe frame area");
const STRUCTURE_TAGS = setOf(
  "label form table nav main aside header footer dialog section article fieldset ul ol menu",
);
const VISUAL_TAGS = setOf("img svg br hr del s code kbd progress meter object embed");
const SHAPE_TAGS = setOf("rect circle ellipse path polygon image");
const SHADOW_HOST_TAGS = setOf("div span section article aside header footer main nav p");
const CONTROL_ATTRIBUTES = setOf("role tabindex contenteditable draggable");
const INTERACTIVE_CURSOR = /^(pointer|grab|move|.*-resize)$/;
const MAX_HIT_TESTS = 20;
const FRAME_TAGS = setOf("iframe frame object embed");

/** Possible shadow hosts that have been checked. Those that look empty are checked on every walk. */
const checked = new WeakMap<Element, boolean>();

function resemblesSibling(element: Element): boolean {
  const sibling = element.nextElementSibling ?? element.previousElementSibling;
  const firstClass = (of: Element): string | undefined => attrOf(of, "class")?.split(" ")[0];
  if (!(sibling instanceof Element) || tagOf(sibling) !== tagOf(element)) return false;
  return /^(li|tr|td)$/.test(tagOf(element)) || firstClass(sibling) === firstClass(element);
}

export class Describer {
  readonly textStyles: TextStyles;
  /** The nodes that the walk was asked for, with their ids. */
  readonly wanted: Map<NodeOrRange | undefined, number>;
  private readonly options: WalkOptions;
  private readonly layers: Layers | undefined;
  private readonly masks: string;
  private readonly classPattern: RegExp | undefined;
  private readonly focused = focusedElement();
  private readonly baseIsOwn = URL.parse(document.baseURI)?.origin === location.origin;
  private readonly unbounded: boolean;
  private hitTests = 0;
  private measured: [Element, DOMRect] | undefined;

  constructor(options: WalkOptions, layers: Layers | undefined) {
    this.options = options;
    this.layers = layers;
    this.textStyles = new TextStyles(options.allElements);
    this.wanted = new Map(options.include.map((id) => [resolveId(id), id]));
    this.unbounded = options.extent.kind === "whole" && !options.allElements && !layers?.backdrop;
    this.masks = options.masks.join(",");
    this.classPattern = options.classPattern ? new RegExp(options.classPattern, "i") : undefined;
  }

  rootScope(background: string, scrollport: Scrollport, whole: boolean): Scope {
    const element = document.documentElement ?? document.createElement("html");
    const outer = { depth: -1, background, scrollport, cursor: "auto", pre: false, whole, onTop: false };
    return this.scopeOf(element, getComputedStyle(element), outer);
  }

  scopeOf(element: Element, style: CSSStyleDeclaration, outer: Inherited): Scope {
    const { background, scrollport, cursor, pre, whole, onTop } = outer;
    return {
      element,
      style,
      depth: outer.depth + 1,
      facts: undefined,
      textStyle: -1,
      background,
      scrollport,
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
      scope.textStyle = this.textStyles.indexOf(scope.element, scope.style, scope.background);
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
    const input = allElements || display === "inline" ? undefined : inputOfEditor(element);
    let attrs = input ? attrsOf(input, "textarea", false) : attrsOf(element, tag, allElements);
    if (this.classPattern && display !== "inline") {
      const names = `${attrOf(element, "id") ?? ""} ${attrOf(element, "class") ?? ""}`;
      if (this.classPattern.test(names)) (attrs ??= []).push(["class", names.slice(0, 500)]);
    }
    if (this.options.metadata && tag === "html") attrs = [...(attrs ?? []), ...metaDescriptions()];
    const href =
      tag === "a" || tag === "area" ? (attrOf(element, "href") ?? attrOf(element, "xlink:href")) : null;
    // With `flattenInlines` a link is only its text. Links are most of what a large page costs.
    const plain =
      display === "inline" && !boxStyle && !attrs && !(this.masks && matches(element, this.masks));
    if (this.options.flattenInlines && plain && (tag === "a" || tag === "span" || tag === "code")) {
      this.checkForClosedRoot(element, tag, display);
      return undefined;
    }
    let flags = this.flagsOf(element, scope, outer);
    if (input) flags |= Flag.editable | Flag.drawsText | (input === this.focused ? Flag.focused : 0);
    if (input && matches(input, ":disabled")) flags |= Flag.disabled;
    if (input && this.masks && matches(input, this.masks)) flags |= Flag.masked;
    if (boxStyle?.background) scope.background = boxStyle.background;
    if (display !== "inline" || tag === "code") {
      scope.pre = style.whiteSpaceCollapse !== "collapse";
    }
    this.checkForClosedRoot(element, tag, display);

    const native = href !== null || CONTROL_TAGS.has(tag);
    const wanted = this.wanted.size > 0 && this.wanted.has(element);
    const featureless = !native && !boxStyle && !attrs && !flags && !allElements && !wanted;
    const visual = VISUAL_TAGS.has(tag) || SHAPE_TAGS.has(tag);
    if (featureless && display === "inline" && !visual && tag !== "label") return undefined;

    const facts: ElementFacts = { tag, display };
    if (attrs) facts.attrs = attrs;
    // With `allElements`, the URL is among the attributes.
    if (href !== null) facts.href = allElements ? "" : hrefOf(href, this.baseIsOwn);
    scope.facts = facts;
    // A box costs as much as all of an element's styles. Where nothing is skipped by position, a
    // plain block or a text-only link needs none, since its texts have their own.
    if (this.unbounded && !boxStyle && !flags && !visual && !STRUCTURE_TAGS.has(tag) && tag !== "pre") {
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
    if (SHAPE_TAGS.has(tag) && style.fill !== "none") {
      (facts.boxStyle ??= {}).background = style.fill.startsWith("url") ? "url()" : style.fill;
    }
    if (boxStyle?.scrollArea) {
      const [top, bottom] = [
        Math.max(box.top, outer.scrollport.top),
        Math.min(box.bottom, outer.scrollport.bottom),
      ];
      // A scroll container that is off screen is read as if it were on screen.
      const seen = top < bottom ? ([top, bottom] as const) : ([box.top, box.bottom] as const);
      if (boxStyle.scrollArea[3] > box.height)
        scope.scrollport = scrollportOf(...seen, boxStyle.scrollArea[1], boxStyle.scrollArea[3]);
    }
    if (boxStyle?.position === "fixed") scope.scrollport = scrollportOf(0, innerHeight, 0, innerHeight);
    if (
      boxStyle?.position &&
      boxStyle.position !== "relative" &&
      !scope.onTop &&
      this.layers?.isOnTop(element, box)
    ) {
      flags |= Flag.onTop;
    }
    if (outer.scrollport.aside || ((tag === "nav" || tag === "aside") && box.width < innerWidth / 2)) {
      if (!scope.scrollport.aside) scope.scrollport = { ...scope.scrollport, aside: true };
    }
    if (tag === "dialog" && matches(element, ":modal")) flags |= Flag.modal;
    scope.onTop ||= (flags & (Flag.onTop | Flag.modal)) !== 0;
    if (FRAME_TAGS.has(tag)) {
      const frame = frameIds.get(element);
      if (frame) facts.frame = frame;
    }

    const scripted = !native && attrs?.some(([name]) => CONTROL_ATTRIBUTES.has(name));
    const interactive = native || scripted || (flags & CLICKABLE) !== 0;
    if (interactive) flags |= this.describeControl(facts, element, box, scope);
    else if (visual && style.visibility !== "visible") flags |= Flag.invisible;
    const labels = attrs?.some(([name]) => name === "aria-labelledby");
    if (labels || input || tag === "button" || isFieldTag(tag)) addLabels(facts, input ?? element);
    if (
      interactive ||
      flags ||
      wanted ||
      boxStyle?.scrollArea ||
      STRUCTURE_TAGS.has(tag) ||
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
    let flags = hasListener.has(element) ? Flag.clickListener : 0;
    if (!this.options.skipControls) scope.cursor = scope.style.cursor;
    if (scope.cursor !== outer.cursor && INTERACTIVE_CURSOR.test(scope.cursor)) flags |= Flag.pointerCursor;
    if (outer.delegates && resemblesSibling(element)) flags |= Flag.repeated;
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
    const { backdrop } = this.layers ?? {};
    if (backdrop && !scope.onTop && this.hitTests < MAX_HIT_TESTS && !contains(element, backdrop)) {
      const hit = elementAtCentre(box);
      if (hit) this.hitTests++;
      if (hit && !contains(element, hit)) flags |= Flag.covered;
    }
    return flags;
  }

  /** Describes a hidden input, using its label's box. */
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
  describeTextless(facts: ElementFacts, element: Element, scope: Scope): void {
    if (this.options.skipControls) return;
    const clickable = ((facts.flags ?? 0) & CLICKABLE) !== 0;
    const control =
      clickable ||
      facts.href !== undefined ||
      CONTROL_TAGS.has(facts.tag) ||
      facts.attrs?.some(([name]) => /^(role|tabindex|draggable)$/.test(name));
    if (control) facts.rect ??= rectOf(boxOf(element));
    if (control && scope.depth > 2 && !facts.nameSources?.labels && attrOf(element, "aria-label") === null) {
      addHints(facts, element);
    }
  }

  private checkForClosedRoot(element: Element, tag: string, display: Display): void {
    const custom = tag.includes("-");
    if ((!custom && !SHADOW_HOST_TAGS.has(tag)) || shadowOf(element)) return;
    const looksEmpty =
      !firstChildOf(element) && element.getClientRects()[0]?.width && boxOf(element).height > 0;
    if (!looksEmpty && !custom && (display === "inline" || tag === "p")) return;
    // A custom element gets its root when it is defined.
    const defined = custom && matches(element, ":defined");
    if ((looksEmpty || checked.get(element) !== defined) && addCandidate(element))
      checked.set(element, defined);
  }
}
