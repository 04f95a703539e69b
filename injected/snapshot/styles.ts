// The computed styles that affect visibility.
import type { Display, TextStyle, BoxStyle, Rect } from "../../lib/generated/facts.js";
import { ancestors, boxOf } from "../dom/tree.js";
import { scrolls, viewportOverflowSource } from "../dom/viewport.js";
import { PSEUDOS } from "./generated-text.js";

const TRANSPARENT = "rgba(0, 0, 0, 0)";

export function displayOf(display: string): Display {
  switch (display) {
    case "inline":
    case "contents":
    case "ruby":
      return "inline";
    case "none":
      return "none";
    case "table-row":
      return "row";
    case "table-cell":
      return "cell";
    default:
      return display.startsWith("inline") || display === "math" ? "inlineBlock" : "block";
  }
}

/** What scrolling `element` can bring into `box`. Right-to-left and reversed boxes scroll backwards. */
export function scrollAreaOf(element: Element, box: DOMRect, style: CSSStyleDeclaration): Rect {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = element;
  const leftwards = scrollLeft < 0 || style.direction === "rtl" || style.writingMode === "vertical-rl";
  const upwards = scrollTop < 0 || style.flexDirection === "column-reverse";
  return [
    box.x - scrollLeft - (leftwards ? scrollWidth - clientWidth : 0),
    box.y - scrollTop - (upwards ? scrollHeight - clientHeight : 0),
    Math.max(scrollWidth, box.width),
    Math.max(scrollHeight, box.height),
  ];
}

function showsBackface(element: Element): boolean {
  const matrix = new DOMMatrix();
  for (const at of ancestors(element)) {
    const style = getComputedStyle(at);
    if (at !== element && style.transformStyle !== "preserve-3d") break;
    matrix.preMultiplySelf(new DOMMatrix(style.transform));
  }
  return matrix.m33 < 0;
}

function addLayout(
  boxStyle: BoxStyle | undefined,
  element: Element,
  style: CSSStyleDeclaration,
): BoxStyle | undefined {
  const { position, overflow, transform } = style;
  if (position !== "static") {
    boxStyle ??= {};
    if (position === "relative" || position === "sticky") boxStyle.position = "relative";
    else {
      // A fixed box inside a transformed one has that box for its viewport.
      boxStyle.position =
        position === "fixed" && !(element as HTMLElement).offsetParent ? "fixed" : "absolute";
      if (style.clip !== "auto") boxStyle.clip = style.clip;
    }
  }
  if (transform !== "none") (boxStyle ??= {}).transformed = true;
  if (boxStyle && style.backfaceVisibility === "hidden" && showsBackface(element))
    boxStyle.backfaceHidden = true;
  if (overflow !== "visible" && element !== document.documentElement) {
    if (element === document.body && element === viewportOverflowSource()) return boxStyle;
    const { overflowX, overflowY } = style;
    (boxStyle ??= {}).overflowClip = [overflowX !== "visible", overflowY !== "visible"];
    const horizontal = scrolls(overflowX) && element.scrollWidth > element.clientWidth;
    const vertical = scrolls(overflowY) && element.scrollHeight > element.clientHeight;
    if (horizontal || vertical) {
      const box = boxOf(element);
      const [x, y, width, height] = scrollAreaOf(element, box, style);
      boxStyle.scrollArea = [
        horizontal ? x : box.x,
        vertical ? y : box.y,
        horizontal ? width : box.width,
        vertical ? height : box.height,
      ];
    }
  }
  return boxStyle;
}

export function boxStyleOf(
  element: Element,
  style: CSSStyleDeclaration,
  display: Display,
): BoxStyle | undefined {
  let boxStyle: BoxStyle | undefined;
  const { opacity, backgroundColor, backgroundImage, filter, clipPath, maskImage } = style;
  if (opacity !== "1") (boxStyle ??= {}).opacity = Number(opacity);
  if (backgroundColor !== TRANSPARENT) (boxStyle ??= {}).background = backgroundColor;
  if (backgroundImage !== "none") (boxStyle ??= {}).image = withoutUrls(backgroundImage);
  if (boxStyle && style.backgroundClip === "text") boxStyle.backgroundClipText = true;
  if (filter !== "none") (boxStyle ??= {}).filter = withoutUrls(filter);
  if (clipPath !== "none") (boxStyle ??= {}).clipPath = withoutUrls(clipPath);
  if (maskImage !== "none") (boxStyle ??= {}).mask = withoutUrls(maskImage);
  return display === "inline" ? boxStyle : addLayout(boxStyle, element, style);
}

/** A style value without its URLs, which may hold whole files. */
function withoutUrls(value: string): string {
  return value.replaceAll(/url\("(?:[^"\\]|\\.)*"\)/g, "url()").slice(0, 1000);
}

/** Whether two computed colours are similar, or not plain `rgb()`, so that effects could decide visibility. */
function mayLackContrast(color: string, background: string): boolean {
  const [front, back] = [color, background].map((value) => /^rgb\((\d+), (\d+), (\d+)\)$/.exec(value));
  return !front || !back || [1, 2, 3].every((at) => Math.abs(Number(front[at]) - Number(back[at])) < 64);
}

function effectsOf(element: Element, style: CSSStyleDeclaration): string {
  let effects = style.textShadow === "none" ? "" : style.textShadow;
  if (style.webkitTextStrokeWidth !== "0px") effects += ` ${style.webkitTextStrokeColor}`;
  if (element instanceof SVGElement && style.stroke !== "none") effects += ` ${style.stroke}`;
  for (const at of ancestors(element)) {
    const own = getComputedStyle(at);
    if (own.mixBlendMode === "difference" || own.mixBlendMode === "exclusion") return "url()";
    if (own.boxShadow.includes("inset")) effects += ` ${own.boxShadow}`;
    for (const pseudo of own.position === "static" ? [] : PSEUDOS) {
      const layer = getComputedStyle(at, pseudo);
      const fills = layer.content !== "none" && layer.position !== "static" && parseFloat(layer.height) > 8;
      if (fills) effects += ` ${layer.backgroundColor} ${layer.backgroundImage}`;
    }
    if (own.backgroundColor.startsWith("rgb(")) break;
  }
  return withoutUrls(effects.trim());
}

/** What tells text styles of one colour apart. */
interface Variant {
  size: string;
  background: string;
  visibility: string;
  collapse: string;
  italic: boolean;
  index: number;
}

const MAX_VARIANTS = 40;

/** The distinct text styles of one walk. */
export class TextStyles {
  readonly list: TextStyle[] = [];
  private readonly indexes = new Map<string, number>();
  private readonly byColor = new Map<string, Variant[]>();
  private readonly italics: boolean;

  /** With `italics`, italic text gets styles of its own. */
  constructor(italics: boolean) {
    this.italics = italics;
  }

  /** `background` is the nearest background colour of the element or its ancestors. */
  indexOf(element: Element, style: CSSStyleDeclaration, background: string): number {
    // In SVG, `fill` colours text and the view box scales it, so only its box tells its size.
    const svg = element instanceof SVGElement && !(element instanceof SVGForeignObjectElement);
    const color = svg ? style.fill : style.webkitTextFillColor;
    const size = svg ? "16px" : style.fontSize;
    const { visibility } = style;
    const collapse = style.whiteSpaceCollapse;
    const italic = this.italics && style.fontStyle !== "normal";
    // Joining the parts into one key would cost as much as reading them.
    let variants = this.byColor.get(color);
    if (!variants) this.byColor.set(color, (variants = []));
    for (const variant of variants) {
      const same =
        variant.size === size && variant.background === background && variant.visibility === visibility;
      if (same && variant.collapse === collapse && variant.italic === italic) return variant.index;
    }
    const lowContrast = mayLackContrast(color, background);
    const effects = lowContrast ? effectsOf(element, style) : "";
    const key = color + size + visibility + collapse + effects + (italic ? "i" : "");
    let index = this.indexes.get(key);
    if (index === undefined) {
      const textStyle: TextStyle = {
        color: withoutUrls(color),
        size: parseFloat(size) || 0,
        invisible: visibility !== "visible",
        pre: collapse !== "collapse",
      };
      if (effects) textStyle.effects = effects;
      if (italic) textStyle.italic = true;
      this.indexes.set(key, (index = this.list.push(textStyle) - 1));
    }
    // Effects depend on the element, so a style that needs them is not cached.
    if (!lowContrast && variants.length < MAX_VARIANTS)
      variants.push({ size, background, visibility, collapse, italic, index });
    return index;
  }
}
