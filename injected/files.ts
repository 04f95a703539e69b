// File inputs, and the document as a file.
import { roots } from "./dom.js";
import { announceEdit } from "./edit.js";
import { idOf, placeOf } from "./registry.js";

/** The input that last asked for a file. A script may have made and clicked it outside any tree. */
let chooser: HTMLInputElement | undefined;
const staged: Uint8Array<ArrayBuffer>[] = [];
let saved = false;

const takesFiles = (node: unknown): node is HTMLInputElement =>
  node instanceof HTMLInputElement && node.type === "file" && !node.matches(":disabled");

export function noteChooser(node: Node): void {
  chooser = takesFiles(node) ? node : undefined;
}

export function chosenInput(mustBeInPage: boolean): number | null {
  return takesFiles(chooser) && (chooser.isConnected || !mustBeInPage) ? idOf(chooser) : null;
}

/** Each usable file input's id, and whether it is drawn. */
export function fileInputs(): [number, boolean][] {
  const inputs = [...roots()].flatMap((root) => [...root.querySelectorAll("input")]).filter(takesFiles);
  return inputs.map((input) => [idOf(input), input.checkVisibility({ visibilityProperty: true })]);
}

export function stageFile(index: number, base64: string): void {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  staged[index] = bytes;
}

/** Makes a file of the first `chunks` staged parts, and chooses it. False if the input cannot take it now. */
export function giveFile(id: number, chunks: number, name: string, type: string): boolean {
  const parts = staged.splice(0).slice(0, chunks);
  const input = chooser && idOf(chooser) === id ? chooser : placeOf(id);
  if (!takesFiles(input)) return false;
  const transfer = new DataTransfer();
  transfer.items.add(new File(parts, name, { type }));
  input.files = transfer.files;
  announceEdit(input);
  return true;
}

/** Downloads this document, the first time only. */
export function saveDocument(): boolean {
  if (saved) return false;
  const link = document.createElementNS("http://www.w3.org/1999/xhtml", "a");
  Object.assign(link, { href: location.href, download: "" }).click();
  return (saved = true);
}
