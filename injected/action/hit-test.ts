// Hit testing: finds a point at which the pointer reaches an element, and intercepts a press that misses it.
import type { HitTest, PressResult, Point, InputEffects } from "../../lib/generated/facts.js";
import { CLICKED_INPUTS, CONTROLS, isFormControl } from "../dom/controls.js";
import { frameOwners, hasListener } from "../dom/discovery.js";
import { idOf, nodeOf, type NodeOrRange, resolveId } from "../dom/ids.js";
import { areaBox, imageOf } from "../dom/image-maps.js";
import { animates, changes, revealingAnimations } from "../dom/mutations.js";
import { isUnsettled } from "../dom/settling.js";
import { runsScripts } from "../dom/timers.js";
import {
  ancestors,
  attrOf,
  boxOf,
  contains,
  elementAt,
  enclosingRoots,
  isElement,
  matches,
  parentOf,
  rangeOf,
  textOf,
} from "../dom/tree.js";
import { clipToViewport } from "../dom/viewport.js";
import { scrollIntoView } from "./scroll.js";

const SAMPLE_POINTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.03, 0.1],
] as const;
const INTERACTIVE = `${CONTROLS}, iframe`;
/** Roles that stand for a link or clickable text that is their only content, as in the page crate's `roles.rs`. */
const WRAPPER_ROLES = /^(tab|menuitem|option|radio|checkbox|switch)$/;
const MOTION = /^(transform|translate|scale|rotate|top|left|right|bottom|margin.*)$/;
const PRESS_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];

/** The elements that the next press must hit. Set until its result is collected. */
let interceptor: { targets: Element[]; pressResult: PressResult | undefined; until: number } | undefined;

const outsideClosedRoots = (element: Element): Element =>
  [...enclosingRoots(element)].findLast((root) => root.mode === "closed")?.host ?? element;

function interceptPress(event: Event): void {
  if (!interceptor || !event.isTrusted || !(event instanceof MouseEvent)) return;
  // The driver may have disconnected and a person be clicking, so the interceptor expires.
  if (performance.now() > interceptor.until) return stopIntercepting();
  // The path stops at a closed shadow root; past that, only a hit test of our own can tell.
  const reaches = (target: Element): boolean => {
    const outside = outsideClosedRoots(target);
    return (
      event.composedPath().includes(outside) &&
      (outside === target || contains(target, elementAt(event.clientX, event.clientY)))
    );
  };
  const isUnder = (target: Element): boolean =>
    reaches(target) || contains(target, elementAt(event.clientX, event.clientY));
  interceptor.pressResult ??= interceptor.targets.some(reaches) ? "hit" : "intercepted";
  // An element that moves away between press and release gets no click.
  if (interceptor.pressResult === "hit" && event.type === "mouseup" && !interceptor.targets.some(isUnder))
    interceptor.pressResult = "lost";
  if (interceptor.pressResult !== "intercepted") return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Called before the page's scripts run, so that our listeners come first, and again after `document.open`. */
export function installInterceptor(): void {
  for (const type of PRESS_EVENTS) addEventListener(type, interceptPress, true);
}

function boxesOf(target: NodeOrRange): DOMRect[] {
  if (target instanceof HTMLAreaElement) return [areaBox(target)];
  const sized = (boxes: DOMRectList): DOMRect[] =>
    [...boxes].filter((box) => box.width >= 1 && box.height >= 1);
  const own = target instanceof Element ? sized(target.getClientRects()) : [];
  return own.length > 0 ? own : sized((target instanceof Range ? target : rangeOf(target)).getClientRects());
}

function* pointsOf(target: NodeOrRange): Generator<Point> {
  const boxes = boxesOf(target).slice(0, 8);
  for (const [horizontal, vertical] of SAMPLE_POINTS) {
    for (const box of boxes) {
      const { x, y, width, height } = clipToViewport(box);
      if (width >= 1 && height >= 1) yield { x: x + width * horizontal, y: y + height * vertical };
    }
  }
  // A line or a ring is hit on its stroke alone.
  if (!(target instanceof SVGGeometryElement) || boxes.length === 0) return;
  for (const along of [0.5, 0.25, 0.75]) {
    const { x, y } = target
      .getPointAtLength(target.getTotalLength() * along)
      .matrixTransform(target.getScreenCTM() ?? undefined);
    yield { x, y };
  }
}

function ownerOf(target: NodeOrRange): Element | undefined {
  for (const element of ancestors(nodeOf(target))) if (element.localName !== "slot") return element;
  return undefined;
}

/** Whether another control lies between the element and what was hit. */
function isInnerControl(element: Element, hit: Element): boolean {
  for (const at of ancestors(hit)) {
    if (at === element) break;
    if (!matches(at, INTERACTIVE) && !hasListener.has(at)) continue;
    return !(
      WRAPPER_ROLES.test(attrOf(element, "role") ?? "") && textOf(at)?.trim() === textOf(element)?.trim()
    );
  }
  return false;
}

function coveredAt(element: Element, hit: Element, point: Point): HitTest {
  const widget = [...ancestors(element)].slice(1, 4);
  let sameWidget = false;
  for (const at of ancestors(hit)) {
    sameWidget = widget.includes(at) && at !== document.body && at !== document.documentElement;
    if (sameWidget || matches(at, INTERACTIVE) || getComputedStyle(at).position === "fixed") break;
  }
  const [mine, theirs] = [boxOf(element), boxOf(hit)];
  return {
    kind: "covered",
    by: idOf(hit),
    sameWidget: sameWidget && theirs.height < 3 * Math.max(mine.height, 20),
    point,
  };
}

export function findHitPoint(targets: NodeOrRange[]): HitTest {
  let covered: HitTest | undefined;
  let inner: HitTest | undefined;
  for (const target of targets) {
    const element = ownerOf(target);
    if (!element) continue;
    for (const point of pointsOf(target)) {
      const hit = elementAt(point.x, point.y);
      if (!hit) continue;
      if (!contains(element, hit)) covered ??= coveredAt(element, hit, point);
      else if (isInnerControl(element, hit)) inner ??= { kind: "reachable", point };
      else return { kind: "reachable", point };
    }
  }
  return inner ?? covered ?? { kind: "notVisible" };
}

function isMoving(element: Element): boolean {
  return revealingAnimations([document]).some(({ effect }) => {
    const keyframes = effect as KeyframeEffect;
    return animates(keyframes, MOTION) && keyframes.target !== null && contains(keyframes.target, element);
  });
}

/** Scrolls the element into view if needed and finds a point to click. With `press`, checks the next press. */
export function hitTest(id: number, press: boolean): HitTest {
  interceptor = undefined;
  const target = resolveId(id);
  const element = target && ownerOf(target);
  if (!target || !element) return { kind: "detached" };
  if (isMoving(element)) return { kind: "moving" };
  const labels = isFormControl(element) && matches(element, CLICKED_INPUTS);
  const targets: NodeOrRange[] = [target, ...(labels ? (element.labels ?? []) : [])];
  // A custom select that is not searchable keeps a tiny input, only to hold the focus.
  const widget = matches(element, "input[role=combobox]") && boxOf(element).height < 2 && parentOf(element);
  if (widget) targets.push(widget);
  let found = findHitPoint(targets);
  // The middle clears fixed headers and footers; the edges clear what floats in the middle.
  for (const where of [0.5, 0.9, 0.1, 0.5]) {
    if (found.kind === "reachable" || (found.kind === "covered" && found.sameWidget)) break;
    const shown = targets.findLast((candidate) => boxesOf(candidate).length > 0);
    if (!shown) break;
    if (shown instanceof HTMLAreaElement)
      scrollIntoView(imageOf(shown) ?? shown, where, () => areaBox(shown));
    else scrollIntoView(shown, where);
    found = findHitPoint(targets);
  }
  if (press && (found.kind === "reachable" || found.kind === "covered")) {
    const cover = found.kind === "covered" && found.sameWidget ? resolveId(found.by) : undefined;
    const receivers = [...targets, ...(cover ? [cover] : [])].flatMap((target) => ownerOf(target) ?? []);
    installInterceptor();
    interceptor = {
      targets: receivers,
      pressResult: runsScripts() ? undefined : "unknown",
      until: performance.now() + 5000,
    };
  }
  return found;
}

export function stopIntercepting(): void {
  interceptor = undefined;
}

export function inputEffects(busyText: string): InputEffects {
  const pressResult = interceptor ? (interceptor.pressResult ?? "lost") : "unknown";
  stopIntercepting();
  const animating = isUnsettled(busyText) || revealingAnimations(changes.roots).length > 0;
  const { count: mutations, addedElements, edited } = changes;
  return { pressResult, mutations, animating, addedElements, edited };
}

/** The rotation, skew and scale that the element's ancestors and its own styles add up to. */
export function transformOf(element: Element): DOMMatrix {
  const matrix = new DOMMatrix();
  for (const at of ancestors(element)) {
    const { transform, rotate, scale } = getComputedStyle(at);
    const rotated = /^\S+$/.test(rotate) && rotate !== "none" ? `rotate(${rotate})` : "";
    const scaled = scale === "none" ? "" : `scale(${scale.split(" ").slice(0, 2).join(",")})`;
    matrix.preMultiplySelf(
      new DOMMatrix(`${rotated} ${scaled} ${transform === "none" ? "" : transform}`.trim()),
    );
  }
  const zoom = element.currentCSSZoom;
  return new DOMMatrix([matrix.a, matrix.b, matrix.c, matrix.d, 0, 0]).scale(zoom);
}

/** Maps a point in a child frame to this document, and checks that the frame is on top there. */
export function hitTestFrame(frame: string, inside: Point): HitTest {
  const owner = frameOwners.get(frame)?.deref();
  if (!owner?.isConnected || !isElement(owner)) return { kind: "detached" };
  if (isMoving(owner)) return { kind: "moving" };
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = owner as HTMLElement;
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  // Under any transform, a box's centre is the centre of its bounding box.
  const offset = transformOf(owner).transformPoint({
    x: inside.x + clientLeft + parseFloat(paddingLeft) - offsetWidth / 2,
    y: inside.y + clientTop + parseFloat(paddingTop) - offsetHeight / 2,
  });
  const pointBox = (): DOMRect => {
    const { x, y, width, height } = boxOf(owner);
    return new DOMRect(x + width / 2 + offset.x, y + height / 2 + offset.y, 0, 0);
  };
  for (let scrolled = false; ; scrolled = true) {
    const { x, y } = pointBox();
    const hit = elementAt(x, y);
    if (hit === owner) return { kind: "reachable", point: { x, y } };
    if (scrolled)
      return hit
        ? { kind: "covered", by: idOf(hit), sameWidget: false, point: { x, y } }
        : { kind: "notVisible" };
    scrollIntoView(owner, 0.5, pointBox);
  }
}
