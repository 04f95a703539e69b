// Reads a field back after typing, with its line breaks and indentation.
import { isInputOrTextArea } from "../dom/controls.js";
import { inputOfEditor } from "../dom/editors.js";
import { resolveId } from "../dom/ids.js";
import { attrOf, childNodesOf, isElement, tagOf } from "../dom/tree.js";

const topOf = (node: Node): number => (node instanceof HTMLElement ? parseFloat(node.style.top) : NaN);

/** An editor that positions each line itself may keep them in any order. */
function inVisualOrder(element: Element): Node[] {
  const nodes = [...childNodesOf(element)];
  return nodes.some((node) => Number.isNaN(topOf(node)))
    ? nodes
    : nodes.toSorted((a, b) => topOf(a) - topOf(b));
}

function editorText(editor: Element): string {
  const input = inputOfEditor(editor);
  const lines: string[] = [];
  let line = "";
  const endLine = (evenIfEmpty: boolean): void => {
    if (line || evenIfEmpty) lines.push(line);
    line = "";
  };
  const visit = (element: Element): void => {
    const collapses = getComputedStyle(element).whiteSpaceCollapse === "collapse";
    for (const node of inVisualOrder(element)) {
      if (node instanceof Text) {
        const text = collapses ? node.data.replaceAll(/[ \t\r\n]+/g, " ") : node.data;
        line += collapses && !line ? text.replace(/^ /, "") : text;
      }
      if (!isElement(node) || node === input) continue;
      const { display } = getComputedStyle(node);
      // In an editable region that is a placeholder. An editor that draws its text marks all of it so.
      if (display === "none" || (!input && attrOf(node, "aria-hidden") === "true")) continue;
      const isBlock = !/^(inline|contents)/.test(display);
      if (tagOf(node) === "br") endLine(true);
      else if (isBlock) endLine(false);
      visit(node);
      if (isBlock) endLine(false);
    }
  };
  visit(editor);
  endLine(false);
  return lines.join("\n").replaceAll("\u00a0", " ").replaceAll("\ufeff", "");
}

/** A field's value, or the lines that an editor has rendered. Null if it has gone, or is longer than `max`. */
export function fieldText(id: number, max: number): string | null {
  const field = resolveId(id);
  if (!(field instanceof Element)) return null;
  const text = isInputOrTextArea(field) ? field.value : editorText(field);
  return text.length > max ? null : text;
}
