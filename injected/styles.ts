// Computed styles that bear on whether a person can see something.
import type { Display, TextStyle, BoxStyle, Rect } from "../lib/generated/facts.js";
import { boxOf, lineage } from "./dom.js";

const CLEAR = "rgba(0, 0, 0, 0)";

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

export const scrolls = (overflow: string): boolean => overflow === "auto" || overflow === "scroll";

/** The root's overflow, or else the body's, belongs to the viewport and clips no box. */
export function viewportOverflowSource(): Element {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === "visible" ? (document.body ?? root) : root;
}

function facesAway(element: Element): boolean {
  const matrix = new DOMMatrix();
  for (const at of lineage(element)) {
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
  if (boxStyle && style.backfaceVisibility === "hidden" && facesAway(element)) boxStyle.backfaceHidden = true;
  if (overflow !== "visible" && element !== document.documentElement) {
    if (element === document.body && element === viewportOverflowSource()) return boxStyle;
    const { overflowX, overflowY } = style;
    (boxStyle ??= {}).overflowClip = [overflowX !== "visible", overflowY !== "visible"];
    const across = scrolls(overflowX) && element.scrollWidth > element.clientWidth;
    const down = scrolls(overflowY) && element.scrollHeight > element.clientHeight;
    if (across || down) {
      const box = boxOf(element);
      const [x, y, width, height] = scrollAreaOf(element, box, style);
      boxStyle.scrollArea = [
        across ? x : box.x,
        down ? y : box.y,
        across ? width : box.width,
        down ? height : box.height,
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
  if (backgroundColor !== CLEAR) (boxStyle ??= {}).background = backgroundColor;
  if (backgroundImage !== "none") (boxStyle ??= {}).image = shorten(backgroundImage);
  if (boxStyle && style.backgroundClip === "text") boxStyle.backgroundClipText = true;
  if (filter !== "none") (boxStyle ??= {}).filter = shorten(filter);
  if (clipPath !== "none") (boxStyle ??= {}).clipPath = shorten(clipPath);
  if (maskImage !== "none") (boxStyle ??= {}).mask = shorten(maskImage);
  return display === "inline" ? boxStyle : addLayout(boxStyle, element, style);
}

/** A style value without the addresses in it, which may be whole files. */
function shorten(value: string): string {
  return value.replaceAll(/url\("(?:[^"\\]|\\.)*"\)/g, "url()").slice(0, 1000);
}

/** Whether two computed colours are close enough, or odd enough, to be worth a closer look. */
function mayBlend(color: string, behind: string): boolean {
  const [ours, theirs] = [color, behind].map((value) => /^rgb\((\d+), (\d+), (\d+)\)$/.exec(value));
  return !ours || !theirs || [1, 2, 3].every((at) => Math.abs(Number(ours[at]) - Number(theirs[at])) < 64);
}

function effectsOf(element: Element, style: CSSStyleDeclaration): string {
  let effects = style.textShadow === "none" ? "" : style.textShadow;
  if (style.webkitTextStrokeWidth !== "0px") effects += ` ${style.webkitTextStrokeColor}`;
  if (element instanceof SVGElement && style.stroke !== "none") effects += ` ${style.stroke}`;
  for (const at of lineage(element)) {
    const own = getComputedStyle(at);
    if (own.mixBlendMode === "difference" || own.mixBlendMode === "exclusion") return "url()";
    if (own.boxShadow.includes("inset")) effects += ` ${own.boxShadow}`;
    for (const pseudo of own.position === "static" ? [] : ["::before", "::after"]) {
      const layer = getComputedStyle(at, pseudo);
      const fills = layer.content !== "none" && layer.position !== "static" && parseFloat(layer.height) > 8;
      if (fills) effects += ` ${layer.backgroundColor} ${layer.backgroundImage}`;
    }
    if (own.backgroundColor.startsWith("rgb(")) break;
  }
  return shorten(effects.trim());
}

/** What tells text styles of one colour apart. */
interface Shade {
  size: string;
  behind: string;
  visibility: string;
  collapse: string;
  italic: boolean;
  index: number;
}

const MAX_SHADES = 40;

/** The distinct text styles of one walk. */
export class TextStyles {
  readonly list: TextStyle[] = [];
  private readonly indexes = new Map<string, number>();
  private readonly byColor = new Map<string, Shade[]>();
  private readonly slants: boolean;

  /** With `slants`, italics are told apart. */
  constructor(slants: boolean) {
    this.slants = slants;
  }

  /** `behind` is the nearest background colour above the element. */
  indexOf(element: Element, style: CSSStyleDeclaration, behind: string): number {
    // In SVG, `fill` colours text and the view box scales it, so only its box tells its size.
    const svg = element instanceof SVGElement && !(element instanceof SVGForeignObjectElement);
    const color = svg ? style.fill : style.webkitTextFillColor;
    const size = svg ? "16px" : style.fontSize;
    const { visibility } = style;
    const collapse = style.whiteSpaceCollapse;
    const italic = this.slants && style.fontStyle !== "normal";
    // Joining the parts into one key would cost as much as reading them.
    let shades = this.byColor.get(color);
    if (!shades) this.byColor.set(color, (shades = []));
    for (const shade of shades) {
      const same = shade.size === size && shade.behind === behind && shade.visibility === visibility;
      if (same && shade.collapse === collapse && shade.italic === italic) return shade.index;
    }
    const blends = mayBlend(color, behind);
    const effects = blends ? effectsOf(element, style) : "";
    const key = color + size + visibility + collapse + effects + (italic ? "i" : "");
    let index = this.indexes.get(key);
    if (index === undefined) {
      const textStyle: TextStyle = {
        color: shorten(color),
        size: parseFloat(size) || 0,
        invisible: visibility !== "visible",
        pre: collapse !== "collapse",
      };
      if (effects) textStyle.effects = effects;
      if (italic) textStyle.italic = true;
      this.indexes.set(key, (index = this.list.push(textStyle) - 1));
    }
    // Effects belong to the element, so a text style that needs them is looked at each time.
    if (!blends && shades.length < MAX_SHADES)
      shades.push({ size, behind, visibility, collapse, italic, index });
    return index;
  }
}
