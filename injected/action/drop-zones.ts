// Drop zones. No markup marks one: it is whatever cancels `dragover` for a file. Frameworks listen at
// their root, so listeners tell nothing, and the page is asked by dragging an empty file over it.
import type { FileReceiver } from "../../lib/generated/facts.js";
import { idOf, resolveId } from "../dom/ids.js";
import { nextFrame } from "../dom/timers.js";
import { ancestors, boxOf, contains, elementAt, queryAllRoots } from "../dom/tree.js";
import { clipToViewport } from "../dom/viewport.js";
import { takeStagedFile, takesFiles, transferOf } from "./files.js";

const MIN_ZONE_SIZE = 20;
const MAX_PROBES = 5000;

/** Returns whether the page cancelled the event. */
function dispatchDrag(target: Element, type: string, file: File, at: MouseEventInit = {}): boolean {
  const init = { ...at, bubbles: true, cancelable: true, composed: true, dataTransfer: transferOf(file) };
  return !target.dispatchEvent(new DragEvent(type, init));
}

function acceptsFiles(element: Element): boolean {
  const empty = new File([], "file");
  const accepts = dispatchDrag(element, "dragover", empty);
  dispatchDrag(element, "dragleave", empty);
  return accepts;
}

const isInBody = (element: Element): boolean => element !== document.body && contains(document.body, element);
const stopPropagation = (event: Event): void => event.stopPropagation();

/** Leaves out the listeners of the document and the window, which often only stop a stray drop. */
function isInZone(element: Element): boolean {
  if (!isInBody(element)) return false;
  document.body.addEventListener("dragover", stopPropagation);
  const accepts = acceptsFiles(element);
  document.body?.removeEventListener("dragover", stopPropagation);
  return accepts;
}

/** If the element is in a drop zone: the zone's own file input, or else the element. */
export function dropZoneAt(id: number): FileReceiver | null {
  const element = resolveId(id);
  // The mouse is left over an editor by typing, which says nothing about where a file should go.
  if (!(element instanceof Element) || element.matches(":read-write") || !isInZone(element)) return null;
  const zone = [...ancestors(element)].findLast(isInZone) ?? element;
  const inputs = queryAllRoots("input").filter((input) => takesFiles(input) && contains(zone, input));
  const [input] = inputs;
  return input && inputs.length === 1 ? { kind: "input", id: idOf(input) } : { kind: "dropZone", id };
}

/** The outermost drop zones. With `pageWide`, the document itself if it accepts files. */
export function dropZones(pageWide: boolean): FileReceiver[] {
  const zones: Element[] = [];
  const isCandidate = (element: Element): boolean =>
    Math.min(boxOf(element).width, boxOf(element).height) >= MIN_ZONE_SIZE &&
    element.checkVisibility({ visibilityProperty: true });
  if (pageWide) {
    if (document.body && acceptsFiles(document.body)) zones.push(document.documentElement);
  } else {
    for (const element of queryAllRoots("*").filter(isCandidate).slice(0, MAX_PROBES))
      if (!zones.some((zone) => contains(zone, element)) && isInZone(element)) zones.push(element);
  }
  return zones.map((zone) => ({ kind: "dropZone", id: idOf(zone) }));
}

/** Drops the staged file. Returns whether the page read it, or null if nothing was dropped. */
export async function dropFile(
  id: number,
  chunks: number,
  name: string,
  type: string,
): Promise<boolean | null> {
  const [file, empty] = [takeStagedFile(chunks, name, type), new File([], name, { type })];
  const zone = resolveId(id);
  if (!(zone instanceof Element)) return null;
  const isPage = zone === document.documentElement;
  if (!isPage) zone.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const box = clipToViewport(isPage ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(zone));
  const at = { clientX: box.x + box.width / 2, clientY: box.y + box.height / 2 };
  const first = elementAt(at.clientX, at.clientY);
  if (!first || !contains(zone, first)) return null;
  dispatchDrag(first, "dragenter", empty, at);
  dispatchDrag(first, "dragover", empty, at);
  // Many pages answer by showing an overlay, which is what takes the drop.
  await nextFrame();
  const target = elementAt(at.clientX, at.clientY) ?? first;
  if (target !== first) {
    dispatchDrag(target, "dragenter", empty, at);
    dispatchDrag(first, "dragleave", empty, { ...at, relatedTarget: target });
  }
  if (!dispatchDrag(target, "dragover", empty, at)) {
    dispatchDrag(target, "dragleave", empty, at);
    return null;
  }
  let wasRead = false;
  const onRead = (): void => void (wasRead = true);
  addEventListener("followspot-drop-read", onRead);
  dispatchDrag(target, "drop", file, at);
  removeEventListener("followspot-drop-read", onRead);
  return wasRead;
}
