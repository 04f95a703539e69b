// Finds a point at which the pointer reaches an element, and stops a press that would miss it.
import type { HitTest, PressResult, Point, InputEffects } from "../lib/generated/facts.js";
import { areaBox, pictureOf } from "./areas.js";
import { runsScripts } from "./clock.js";
import { changes, revealingAnimations } from "./changes.js";
import {
  attrOf,
  boxOf,
  elementAt,
  holds,
  isElement,
  lineage,
  matches,
  parentOf,
  rangeOf,
  textOf,
} from "./dom.js";
import { isFormControl } from "./element.js";
import { idOf, nodeIn, type Place, placeOf } from "./registry.js";
import { bringIntoView } from "./scroll.js";
import { isUnsettled } from "./settling.js";
import { frameOwners, listening } from "./survey.js";

const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.03, 0.1],
] as const;
const OPERABLE = "a[href], button, input, select, textarea, summary, iframe, [role=button], [role=link]";
/** Roles that speak for a link or a clickable text that is all they hold. `roles.rs` agrees. */
const WRAPPERS = /^(tab|menuitem|option|radio|checkbox|switch)$/;
const MOTION = /^(transform|translate|scale|rotate|top|left|right|bottom|margin.*)$/;
const PRESS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click"];

/** The elements that the next press must reach, until its landing is asked for. */
let armed: { targets: Element[]; pressResult: PressResult | undefined; until: number } | undefined;

function outsideClosedRoots(element: Element): Element {
  let outside = element;
  for (let root = element.getRootNode(); root instanceof ShadowRoot; root = root.host.getRootNode()) {
    if (root.mode === "closed") outside = root.host;
  }
  return outside;
}

function guard(event: Event): void {
  if (!armed || !event.isTrusted || !(event instanceof MouseEvent)) return;
  // The driver may have gone, and a person be clicking. A press that is let through is not a lost one.
  if (performance.now() > armed.until) return disarm();
  // The path stops at a closed shadow root; past that, only a hit test of our own can tell.
  const reaches = (target: Element): boolean => {
    const outside = outsideClosedRoots(target);
    return (
      event.composedPath().includes(outside) &&
      (outside === target || holds(target, elementAt(event.clientX, event.clientY)))
    );
  };
  const isUnder = (target: Element): boolean =>
    reaches(target) || holds(target, elementAt(event.clientX, event.clientY));
  armed.pressResult ??= armed.targets.some(reaches) ? "hit" : "intercepted";
  // An element that slips away between press and release gets no click.
  if (armed.pressResult === "hit" && event.type === "mouseup" && !armed.targets.some(isUnder))
    armed.pressResult = "lost";
  if (armed.pressResult !== "intercepted") return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Called before the page's scripts run, so that the guard comes first, and again after `document.open`. */
export function installGuard(): void {
  for (const type of PRESS) addEventListener(type, guard, true);
}

function boxesOf(place: Place): DOMRect[] {
  if (place instanceof HTMLAreaElement) return [areaBox(place)];
  const sized = (boxes: DOMRectList): DOMRect[] =>
    [...boxes].filter((box) => box.width >= 1 && box.height >= 1);
  const own = place instanceof Element ? sized(place.getClientRects()) : [];
  return own.length > 0 ? own : sized((place instanceof Range ? place : rangeOf(place)).getClientRects());
}

function* pointsOf(place: Place): Generator<Point> {
  const boxes = boxesOf(place).slice(0, 8);
  for (const [across, down] of SPOTS) {
    for (const box of boxes) {
      const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
      const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
      if (right - left < 1 || bottom - top < 1) continue;
      yield { x: left + (right - left) * across, y: top + (bottom - top) * down };
    }
  }
  // A line or a ring is hit on its stroke alone.
  if (!(place instanceof SVGGeometryElement) || boxes.length === 0) return;
  for (const along of [0.5, 0.25, 0.75]) {
    const { x, y } = place
      .getPointAtLength(place.getTotalLength() * along)
      .matrixTransform(place.getScreenCTM() ?? undefined);
    yield { x, y };
  }
}

function ownerOf(place: Place): Element | undefined {
  for (const element of lineage(nodeIn(place))) if (element.localName !== "slot") return element;
  return undefined;
}

/** Whether a control of its own lies between the element and what was hit. */
function isInnerControl(element: Element, hit: Element): boolean {
  for (const at of lineage(hit)) {
    if (at === element) break;
    if (!matches(at, OPERABLE) && !listening.has(at)) continue;
    return !(WRAPPERS.test(attrOf(element, "role") ?? "") && textOf(at)?.trim() === textOf(element)?.trim());
  }
  return false;
}

function coveredAt(element: Element, hit: Element, point: Point): HitTest {
  const widget = [...lineage(element)].slice(1, 4);
  let sameWidget = false;
  for (const at of lineage(hit)) {
    sameWidget = widget.includes(at) && at !== document.body && at !== document.documentElement;
    if (sameWidget || matches(at, OPERABLE) || getComputedStyle(at).position === "fixed") break;
  }
  const [mine, theirs] = [boxOf(element), boxOf(hit)];
  return {
    kind: "covered",
    by: idOf(hit),
    sameWidget: sameWidget && theirs.height < 3 * Math.max(mine.height, 20),
    point,
  };
}

function look(places: Place[]): HitTest {
  let covered: HitTest | undefined;
  let inner: HitTest | undefined;
  for (const place of places) {
    const element = ownerOf(place);
    if (!element) continue;
    for (const point of pointsOf(place)) {
      const hit = elementAt(point.x, point.y);
      if (!hit) continue;
      if (!holds(element, hit)) covered ??= coveredAt(element, hit, point);
      else if (isInnerControl(element, hit)) inner ??= { kind: "reachable", point };
      else return { kind: "reachable", point };
    }
  }
  return inner ?? covered ?? { kind: "notVisible" };
}

function isMoving(element: Element): boolean {
  return revealingAnimations(document.getAnimations()).some(({ effect }) => {
    const keyframes = effect as KeyframeEffect;
    const moves = keyframes
      .getKeyframes()
      .some((frame) => Object.keys(frame).some((key) => MOTION.test(key)));
    return moves && keyframes.target !== null && holds(keyframes.target, element);
  });
}

/** Scrolls the element into view if need be, and finds where to point. With `press`, guards the next press. */
export function hitTest(id: number, press: boolean): HitTest {
  armed = undefined;
  const place = placeOf(id);
  const element = place && ownerOf(place);
  if (!place || !element) return { kind: "detached" };
  if (isMoving(element)) return { kind: "moving" };
  const labels = isFormControl(element) && matches(element, "[type=checkbox], [type=radio], [type=file]");
  const places: Place[] = [place, ...(labels ? (element.labels ?? []) : [])];
  // A select that cannot be typed in keeps a speck of an input, for the focus alone.
  const widget = matches(element, "input[role=combobox]") && boxOf(element).height < 2 && parentOf(element);
  if (widget) places.push(widget);
  let found = look(places);
  // The middle clears fixed headers and footers; the edges clear what floats in the middle.
  for (const where of [0.5, 0.9, 0.1, 0.5]) {
    if (found.kind === "reachable" || (found.kind === "covered" && found.sameWidget)) break;
    const shown = places.findLast((candidate) => boxesOf(candidate).length > 0);
    if (!shown) break;
    if (shown instanceof HTMLAreaElement)
      bringIntoView(pictureOf(shown) ?? shown, where, () => areaBox(shown));
    else bringIntoView(shown, where);
    found = look(places);
  }
  if (press && (found.kind === "reachable" || found.kind === "covered")) {
    const cover = found.kind === "covered" && found.sameWidget ? placeOf(found.by) : undefined;
    const targets = [...places, ...(cover ? [cover] : [])].flatMap((target) => ownerOf(target) ?? []);
    installGuard();
    armed = { targets, pressResult: runsScripts() ? undefined : "unknown", until: performance.now() + 5000 };
  }
  return found;
}

export function disarm(): void {
  armed = undefined;
}

export function inputEffects(): InputEffects {
  const pressResult = armed ? (armed.pressResult ?? "lost") : "unknown";
  disarm();
  const animating =
    isUnsettled() ||
    revealingAnimations([...changes.roots].flatMap((root) => root.getAnimations())).length > 0;
  return { pressResult, mutations: changes.count, animating, addedElements: changes.grew };
}

/** The rotation, skew and scale that the element's ancestors and its own styles add up to. */
function distortionOf(element: Element): DOMMatrix {
  const matrix = new DOMMatrix();
  for (let at: Element | null = element; at; at = parentOf(at)) {
    const { transform, rotate, scale } = getComputedStyle(at);
    const turned = /^\S+$/.test(rotate) && rotate !== "none" ? `rotate(${rotate})` : "";
    const scaled = scale === "none" ? "" : `scale(${scale.split(" ").slice(0, 2).join(",")})`;
    matrix.preMultiplySelf(
      new DOMMatrix(`${turned} ${scaled} ${transform === "none" ? "" : transform}`.trim()),
    );
  }
  const zoom = element.currentCSSZoom;
  return new DOMMatrix([matrix.a, matrix.b, matrix.c, matrix.d, 0, 0]).scale(zoom);
}

/** Carries a point of a child frame into this document, and checks that the frame is on top there. */
export function hitTestFrame(frame: string, inside: Point): HitTest {
  const owner = frameOwners.get(frame)?.deref();
  if (!owner?.isConnected || !isElement(owner)) return { kind: "detached" };
  if (isMoving(owner)) return { kind: "moving" };
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = owner as HTMLElement;
  const { paddingLeft, paddingTop } = getComputedStyle(owner);
  // However a box is turned, its centre is the centre of its bounding box.
  const offset = distortionOf(owner).transformPoint({
    x: inside.x + clientLeft + parseFloat(paddingLeft) - offsetWidth / 2,
    y: inside.y + clientTop + parseFloat(paddingTop) - offsetHeight / 2,
  });
  const spot = (): DOMRect => {
    const { x, y, width, height } = boxOf(owner);
    return new DOMRect(x + width / 2 + offset.x, y + height / 2 + offset.y, 0, 0);
  };
  for (let scrolled = false; ; scrolled = true) {
    const { x, y } = spot();
    const hit = elementAt(x, y);
    if (hit === owner) return { kind: "reachable", point: { x, y } };
    if (scrolled)
      return hit
        ? { kind: "covered", by: idOf(hit), sameWidget: false, point: { x, y } }
        : { kind: "notVisible" };
    bringIntoView(owner, 0.5, spot);
  }
}
