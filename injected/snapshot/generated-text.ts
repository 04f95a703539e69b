// Text that a style sheet generates with `::before` or `::after`.
//
// Querying every element's pseudo-elements would double a walk's time, so the sheets say which to
// query. Cross-origin sheets cannot be read, and shadow roots' are not: their text is missed.

export const PSEUDOS = ["::before", "::after"] as const;
export type Pseudo = (typeof PSEUDOS)[number];

const PSEUDO = /::?(before|after)\b/g;
const HAS_TEXT = /attr\(|var\(|"[^"]*[\p{L}\p{N}\p{Sc}][^"]*"/u;

/** Each sheet's selectors, cached until its rule count changes. The text itself is never cached. */
const scanned = new WeakMap<CSSStyleSheet, { rules: number; selectors: string[] }>();

function selectorsIn(rules: CSSRuleList): string[] {
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsOf(rule.styleSheet) : [];
    if (!(rule instanceof CSSStyleRule))
      return rule instanceof CSSGroupingRule ? selectorsIn(rule.cssRules) : [];
    const { content } = rule.style;
    if (!content || content.includes("url(") || !HAS_TEXT.test(content)) return [];
    const selector = rule.selectorText.replaceAll(PSEUDO, ":where(*)");
    return selector === rule.selectorText ? [] : [selector];
  });
}

function selectorsOf(sheet: CSSStyleSheet): string[] {
  try {
    const { cssRules } = sheet;
    const known = scanned.get(sheet);
    if (known?.rules === cssRules.length) return known.selectors;
    const selectors = selectorsIn(cssRules);
    scanned.set(sheet, { rules: cssRules.length, selectors });
    return selectors;
  } catch {
    return [];
  }
}

/** A selector for the elements that may have generated text, if there are any. */
export function generatedTextSelector(): string | undefined {
  const selectors = [...document.styleSheets, ...document.adoptedStyleSheets].flatMap(selectorsOf);
  // `:is` forgives a selector that it cannot parse.
  return selectors.length > 0 ? `:is(${selectors.join(",")})` : undefined;
}

/** A pseudo-element's text and style. It has no measurable box, so only plain in-flow text counts. */
export function generatedText(element: Element, pseudo: Pseudo): [string, CSSStyleDeclaration] | undefined {
  const style = getComputedStyle(element, pseudo);
  const quoted = /^"((?:[^"\\]|\\.)*)"(?: \/ .*)?$/.exec(style.content)?.[1];
  if (!quoted || !HAS_TEXT.test(`"${quoted}"`) || style.display === "none" || style.position !== "static")
    return undefined;
  const effects = [
    style.transform,
    style.scale,
    style.translate,
    style.clipPath,
    style.filter,
    style.maskImage,
  ];
  const shifted = [style.marginLeft, style.marginTop, style.textIndent].some(
    (by) => Math.abs(parseFloat(by)) > 100,
  );
  const plain = effects.every((effect) => effect === "none") && style.overflow === "visible" && !shifted;
  if (!plain) return undefined;
  return [quoted.replaceAll(/\\a ?/g, " ").replaceAll(/\\(.)/g, "$1"), style];
}
