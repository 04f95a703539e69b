// The facts from which a failed action is diagnosed.
import type { InspectedElement, Inspection, ElementInfo } from "../../lib/generated/events.js";
import type { FormField } from "../../lib/generated/watch.js";
import { boxOf, elementAt, holds, isElement, lineage, matches, tagOf } from "../dom.js";
import { isFormControl } from "../element.js";
import { formerPlaceOf, nodeIn, placeOf } from "../registry.js";
import { frameOwners } from "../survey.js";
import { queryAll, selectorOf, sketchOf } from "./selector.js";
import { fieldReport, isEditor, targetOf } from "./target.js";

const MAX_ELEMENTS = 5;
const MAX_CONTROLS = 300;
const CONTROLS =
  "a[href], button, input:not([type=hidden]), select, textarea, summary, [role=button], [role=link]";

function factsOf(element: Element): InspectedElement {
  const { x, y, width, height } = boxOf(element);
  const { selector, text } = targetOf(element);
  const visible =
    width > 0 && height > 0 && element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  const { pointerEvents } = getComputedStyle(element);
  const top = visible && pointerEvents !== "none" ? elementAt(x + width / 2, y + height / 2) : null;
  const cover = top && !holds(element, top) ? targetOf(top) : undefined;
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
    controls: controls.map((control) => targetOf(control, sketchOf(control))),
  };
}

/** The element that an id names, which may have left the document. */
export function inspect(id: number): Inspection {
  const place = formerPlaceOf(id);
  const [element] = lineage(place ? nodeIn(place) : null);
  if (element?.isConnected) return inspection(targetOf(element), [element], false);
  return inspection(
    element ? targetOf(element, sketchOf(element)) : { selector: "", text: "", label: "" },
    [],
    true,
  );
}

/** The field that an id names. Once it has left the document, its label and masks are no longer known. */
export function inspectField(id: number): FormField | null {
  const field = placeOf(id);
  return field instanceof Element && (isFormControl(field) || isEditor(field)) ? fieldReport(field) : null;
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
