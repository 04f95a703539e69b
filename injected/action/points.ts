// What is at a point of the viewport, and at which point a node can be reached. Nothing here scrolls.
import type { ElementAtPoint, Point } from "../../lib/generated/facts.js";
import { CLICKED_INPUTS } from "../dom/controls.js";
import { frameIds, frameOwners } from "../dom/discovery.js";
import { idOf, resolveId } from "../dom/ids.js";
import { boxOf, elementAt } from "../dom/tree.js";
import { findHitPoint, transformOf } from "./hit-test.js";

/** Maps points of a frame's viewport to this one's. Under any transform, a box keeps its bounding box's centre. */
function frameMatrix(owner: HTMLElement): DOMMatrix {
  const { x, y, width, height } = boxOf(owner);
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  return new DOMMatrix()
    .translate(x + width / 2, y + height / 2)
    .multiply(transformOf(owner))
    .translate(
      owner.clientLeft + parseFloat(paddingLeft) - owner.offsetWidth / 2,
      owner.clientTop + parseFloat(paddingTop) - owner.offsetHeight / 2,
    );
}

export function elementAtPoint(point: Point): ElementAtPoint | null {
  const element = elementAt(point.x, point.y);
  if (!element) return null;
  const frame = frameIds.get(element);
  if (!frame) return { id: idOf(element), frame: null };
  const { x, y } = frameMatrix(element as HTMLElement)
    .inverse()
    .transformPoint(point);
  return { id: idOf(element), frame: [frame, { x, y }] };
}

export function reachablePoint(id: number): Point | null {
  const target = resolveId(id);
  if (!target) return null;
  const labels = target instanceof HTMLInputElement && target.matches(CLICKED_INPUTS) ? target.labels : null;
  const hit = findHitPoint([target, ...(labels ?? [])]);
  return hit.kind === "reachable" || (hit.kind === "covered" && hit.sameWidget) ? hit.point : null;
}

export function pointFromFrame(frame: string, inside: Point): Point | null {
  const owner = frameOwners.get(frame)?.deref();
  if (!owner?.isConnected) return null;
  const { x, y } = frameMatrix(owner as HTMLElement).transformPoint(inside);
  return elementAt(x, y) === owner ? { x, y } : null;
}
