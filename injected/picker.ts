// The list of a native select is a window of its own, which captures show but the protocol's mouse cannot reach.
import { boxOf, roots } from "./dom.js";

/** Has the select under the pointer draw its list in the page, for as long as that is open. */
export function drawListInPage(): void {
  if (!CSS.supports("appearance", "base-select")) return;
  for (const root of roots()) {
    const select = root.querySelector<HTMLSelectElement>("select:hover:enabled:not([multiple])");
    if (!select || select.size > 1 || getComputedStyle(select).appearance === "base-select") continue;
    const { width, height } = boxOf(select);
    const sheet = new CSSStyleSheet();
    const target = "select:is(:hover, :open)";
    sheet.replaceSync(`${target}, ${target}::picker(select) { appearance: base-select !important }
      ${target} { box-sizing: border-box; width: ${width}px; height: ${height}px; min-width: 0; min-height: 0; align-items: center }`);
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    // No event tells that the list has closed.
    const timer = setInterval(() => {
      if (select.matches(":open, :active")) return;
      clearInterval(timer);
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
    }, 500);
  }
}
