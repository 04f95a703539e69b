// The facts from which a failed action is diagnosed.
import type { InspectedElement, Inspection, ElementInfo } from "../../lib/generated/events.js";
import type { FormField } from "../../lib/generated/observe.js";
import { CONTROLS, isEditor, isFormControl } from "../dom/controls.js";
import { frameOwners } from "../dom/discovery.js";
import { nodeOf, resolveDetachedId, resolveId } from "../dom/ids.js";
import { ancestors, boxOf, contains, elementAt, isElement, matches, tagOf } from "../dom/tree.js";
import { elementInfo, formField } from "./element-info.js";
import { queryAll, selectorOf, uncheckedSelector } from "./selector.js";

const MAX_ELEMENTS = 5;
const MAX_CONTROLS = 300;

function factsOf(element: Element): InspectedElement {
  const { x, y, width, height } = boxOf(element);
  const { selector, text } = elementInfo(element);
  const visible =
    width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const { pointerEvents } = getComputedStyle(element);
  const top = visible && pointerEvents !== "none" ? elementAt(x + width / 2, y + height / 2) : null;
  const cover = top && !contains(element, top) ? elementInfo(top) : undefined;
  return {
    selector,
    tag: tagOf(element),
    text,
    visible,
    disabled: matches(element, ":disabled, [aria-disabled=true]"),
    inViewport: x < innerWidth && y < innerHeight && x + width > 0 && y + height > 0,
    pointerEvents,
    ...(cover && { coveredBy: cover.text ? `${cover.selector} ("${cover.text}")` : cover.selector }),
  };
}

function inspection(target: ElementInfo, found: Element[], gone: boolean): Inspection {
  // An exact selector for each of these would cost several passes over the page.
  const controls = found.length === 0 ? queryAll(CONTROLS).slice(0, MAX_CONTROLS) : [];
  return {
    target,
    matchCount: found.length,
    gone,
    elements: found.slice(0, MAX_ELEMENTS).map(factsOf),
    controls: controls.map((control) => elementInfo(control, uncheckedSelector(control))),
  };
}

/** The element that an id names, which may have left the document. */
export function inspect(id: number): Inspection {
  const target = resolveDetachedId(id);
  const [element] = ancestors(target ? nodeOf(target) : null);
  if (element?.isConnected) return inspection(elementInfo(element), [element], false);
  return inspection(
    element ? elementInfo(element, uncheckedSelector(element)) : { selector: "", text: "", label: "" },
    [],
    true,
  );
}

/** The field that an id names. Once it has left the document, its label and masks are no longer known. */
export function inspectField(id: number): FormField | null {
  const field = resolveId(id);
  return field instanceof Element && (isFormControl(field) || isEditor(field)) ? formField(field) : null;
}

export function inspectSelector(selector: string): Inspection {
  const target = { selector, text: "", label: "" };
  try {
    return inspection(target, queryAll(selector), false);
  } catch {
    return { target, matchCount: -1, gone: false, elements: [], controls: [] };
  }
}

/** The selector of each frame's element, by the frame's id. */
export function frameSelectors(): Record<string, string> {
  const owners = [...frameOwners].flatMap(([frame, reference]) => {
    const owner = reference.deref();
    return owner?.isConnected && isElement(owner) ? [[frame, selectorOf(owner)]] : [];
  });
  return Object.fromEntries(owners);
}
