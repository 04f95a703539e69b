// Words that a style sheet puts in the page with `::before` or `::after`.
//
// Asking every element for its pseudo-elements would double a walk's time, so the sheets say where to
// ask. A sheet from another origin cannot be read, and a shadow root's is not: their words are missed.

export type Pseudo = "::before" | "::after";

const PSEUDO = /::?(before|after)\b/g;
const WORDY = /attr\(|var\(|"[^"]*[\p{L}\p{N}\p{Sc}][^"]*"/u;

/** Each sheet's selectors, for as long as it has that many rules. The words themselves are always read afresh. */
const scanned = new WeakMap<CSSStyleSheet, { rules: number; selectors: string[] }>();

function selectorsIn(rules: CSSRuleList): string[] {
  return [...rules].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? selectorsOf(rule.styleSheet) : [];
    if (!(rule instanceof CSSStyleRule))
      return rule instanceof CSSGroupingRule ? selectorsIn(rule.cssRules) : [];
    const { content } = rule.style;
    if (!content || content.includes("url(") || !WORDY.test(content)) return [];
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

/** A selector for the elements that may have such words, or nothing if none can. */
export function wordySelector(): string | undefined {
  const selectors = [...document.styleSheets, ...document.adoptedStyleSheets].flatMap(selectorsOf);
  // `:is` forgives a selector that it cannot parse.
  return selectors.length > 0 ? `:is(${selectors.join(",")})` : undefined;
}

/** A pseudo-element's words and style. It has no box to judge, so only one that sits plainly in its line counts. */
export function generatedText(element: Element, pseudo: Pseudo): [string, CSSStyleDeclaration] | undefined {
  const style = getComputedStyle(element, pseudo);
  const quoted = /^"((?:[^"\\]|\\.)*)"(?: \/ .*)?$/.exec(style.content)?.[1];
  if (!quoted || !WORDY.test(`"${quoted}"`) || style.display === "none" || style.position !== "static")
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
  if (!plain || Number(style.opacity) < 0.3) return undefined;
  return [quoted.replaceAll(/\\a ?/g, " ").replaceAll(/\\(.)/g, "$1"), style];
}
