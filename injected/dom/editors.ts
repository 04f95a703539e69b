// Editors that draw their own text, as code editors and terminals do. They take keys through a concealed
// textarea or an EditContext. The box that a person sees stands for the two together.
import { ancestors, attrOf, boxOf, focusedElement, matches, parentOf } from "./tree.js";

const CANDIDATES = "textarea:not([name], [aria-hidden=true]), [role=textbox]:not(input)";
const MAX_LEVELS = 3;
const MAX_SEARCHED = 400;
const MIN_PX = 10;

const inputs = new WeakMap<Element, Element>();
const editors = new WeakMap<Element, Element>();

/** The element that takes the keys for this editor, if it is one that draws its own text. */
export function inputOfEditor(editor: Element): Element | undefined {
  const input = inputs.get(editor);
  return input?.isConnected ? input : undefined;
}

/** The editor that this element takes the keys for. */
export const editorOfInput = (input: Element): Element | undefined => editors.get(input);

function isSmall(element: Element): boolean {
  const { width, height } = boxOf(element);
  return Math.min(width, height) < MIN_PX;
}

function isConcealed(input: Element): boolean {
  const { position, opacity, zIndex } = getComputedStyle(input);
  if (position !== "absolute" && position !== "fixed") return false;
  const parent = parentOf(input);
  const isClipped = parent !== null && isSmall(parent) && getComputedStyle(parent).overflowY === "hidden";
  return opacity === "0" || Number(zIndex) < 0 || isSmall(input) || isClipped;
}

/** Whether the pointer becomes a text cursor somewhere in the box, other than over a native field. */
function hasTextCursor(box: Element): boolean {
  const queue = [box];
  for (const element of queue) {
    if (matches(element, "input, textarea, label, form, [contenteditable]")) continue;
    if (getComputedStyle(element).cursor === "text") return true;
    for (const child of element.children) if (queue.length < MAX_SEARCHED) queue.push(child);
  }
  return false;
}

function editorAround(input: Element): Element | undefined {
  const hasEditContext = "editContext" in input && Boolean(input.editContext);
  if (!hasEditContext && !(input instanceof HTMLTextAreaElement && attrOf(input, "name") === null)) return;
  if (!input.checkVisibility({ visibilityProperty: true })) return;
  if (!isConcealed(input)) return hasEditContext ? input : undefined;
  const box = [...ancestors(input)].slice(1, 1 + MAX_LEVELS).find((at) => !isSmall(at));
  if (!box || matches(box, "html, body") || getComputedStyle(box).position === "static") return;
  return hasTextCursor(box) ? box : undefined;
}

/** Finds the editors in a root. A walk does so first, since it meets an editor before its input. */
export function findEditors(root: Document | ShadowRoot): void {
  const focused = root === document ? focusedElement() : null;
  for (const input of [...root.querySelectorAll(CANDIDATES), ...(focused ? [focused] : [])]) {
    const editor = editors.has(input) ? undefined : editorAround(input);
    if (!editor || inputOfEditor(editor)) continue;
    inputs.set(editor, input);
    editors.set(input, editor);
  }
}
