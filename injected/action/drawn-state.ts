// What an action can change on screen that a walk does not gather: drawings, and the selection.
import type { Drawing, PackedFacts, TextSelection, WalkOptions } from "../../lib/generated/facts.js";
import { isInputOrTextArea } from "../dom/controls.js";
import { idOf } from "../dom/ids.js";
import { changes } from "../dom/mutations.js";
import { boxOf, focusedElement, queryAllRoots, rectOf } from "../dom/tree.js";
import { walk as walkDocument } from "../snapshot/walk.js";
import { selectionText } from "./edit.js";

/** Anything smaller is an icon. */
const MIN_AREA = 40 * 40;
const MAX_READ = 16;
/** A larger canvas is scaled down to this many pixels before it is read. */
const MAX_PIXELS = 250_000;
const MAX_SELECTED = 500;
/** Attributes that draw nothing themselves. What a class does to a fill is in the walk. */
const UNDRAWN_ATTRIBUTES = / (class|id|tabindex|cursor|(aria|data)-[\w-]+)="[^"]*"/g;

/** Order-dependent, and never 0. */
function hash(length: number, wordAt: (index: number) => number): number {
  let state = length;
  for (let index = 0; index < length; index++) {
    state = Math.imul(state ^ wordAt(index), 0x9e3779b1);
    state ^= state >>> 15;
  }
  return state >>> 0 || 1;
}

const hashText = (text: string): number => hash(text.length, (index) => text.charCodeAt(index));

function hashCanvas(canvas: HTMLCanvasElement): number {
  const scale = Math.min(1, Math.sqrt(MAX_PIXELS / (canvas.width * canvas.height)));
  const [width, height] = [Math.ceil(canvas.width * scale), Math.ceil(canvas.height * scale)];
  try {
    // Asking the page's canvas for a context would fix its type, so a copy is read.
    const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    if (!copy) return 0;
    copy.imageSmoothingQuality = "medium";
    copy.drawImage(canvas, 0, 0, width, height);
    const pixels = new Uint32Array(copy.getImageData(0, 0, width, height).data.buffer);
    // WebGL clears its buffer once it is on screen, so a blank copy proves nothing.
    const isBlank = pixels.every((pixel) => pixel === pixels[0] && (pixel & 0xffffff) === 0);
    return isBlank ? 0 : hash(pixels.length, (index) => pixels[index] ?? 0);
  } catch {
    // It has no pixels, or holds an image from another origin.
    return 0;
  }
}

function fingerprintOf(element: Element): number {
  if (element instanceof HTMLCanvasElement) return hashCanvas(element);
  return element instanceof SVGElement ? hashText(element.innerHTML.replace(UNDRAWN_ATTRIBUTES, "")) : 0;
}

function drawings(): Drawing[] {
  const found: Drawing[] = [];
  for (const element of queryAllRoots("canvas, svg:not(svg svg), video, embed, object", changes.roots)) {
    const box = boxOf(element);
    const onScreen = box.bottom > 0 && box.right > 0 && box.top < innerHeight && box.left < innerWidth;
    if (!onScreen || box.width * box.height < MIN_AREA) continue;
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) continue;
    const fingerprint = found.length < MAX_READ ? fingerprintOf(element) : 0;
    found.push({ id: idOf(element), rect: rectOf(box), fingerprint });
  }
  return found;
}

function textSelection(hasMasks: boolean): TextSelection | null {
  const focused = focusedElement();
  if (isInputOrTextArea(focused) && focused.selectionStart !== null) {
    const range = hashText([idOf(focused), focused.selectionStart, focused.selectionEnd].join());
    return { range, text: selectionText(), editable: true };
  }
  const current = getSelection();
  const editable =
    isInputOrTextArea(focused) || (focused instanceof HTMLElement && focused.isContentEditable);
  if (!current?.anchorNode || !current.focusNode || (current.type !== "Range" && !editable)) return null;
  const ends = [idOf(current.anchorNode), current.anchorOffset, idOf(current.focusNode), current.focusOffset];
  const text = hasMasks && !editable ? null : String(current).slice(0, MAX_SELECTED);
  return { range: hashText(ends.join()), text, editable };
}

/** Walks the document, and adds its drawn state if an action begins or the options ask for it. */
export function walk(options: WalkOptions, begin = false): PackedFacts {
  const facts = walkDocument(options, begin);
  if (begin || options.drawnState) {
    const [mutations, selected] = [changes.count, textSelection(options.masks.length > 0)];
    facts.info.drawnState = { drawings: drawings(), selection: selected, mutations };
  }
  return facts;
}
