// A native select's popup is a separate window: screenshots show it, but the protocol's mouse cannot reach it.
import { allRoots, boxOf } from "../dom/tree.js";

/** Makes the select under the pointer render its popup in the page, while that is open. */
export function inlineSelectPopup(): void {
  if (!CSS.supports("appearance", "base-select")) return;
  for (const root of allRoots()) {
    const select = root.querySelector<HTMLSelectElement>("select:hover:enabled:not([multiple])");
    if (!select || select.size > 1 || getComputedStyle(select).appearance === "base-select") continue;
    const { width, height } = boxOf(select);
    const sheet = new CSSStyleSheet();
    const target = "select:is(:hover, :open)";
    sheet.replaceSync(`${target}, ${target}::picker(select) { appearance: base-select !important }
      ${target} { box-sizing: border-box; width: ${width}px; height: ${height}px; min-width: 0; min-height: 0; align-items: center }`);
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
    // No event fires when the popup closes.
    const timer = setInterval(() => {
      if (select.matches(":open, :active")) return;
      clearInterval(timer);
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
    }, 500);
  }
}
