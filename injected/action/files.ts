// File inputs, and the document as a file.
import { fileChooser } from "../dom/discovery.js";
import { idOf, resolveId } from "../dom/ids.js";
import { createHtml, queryAllRoots } from "../dom/tree.js";
import { dispatchEditEvents } from "./edit.js";

const staged: Uint8Array<ArrayBuffer>[] = [];
let saved = false;

export const takesFiles = (node: unknown): node is HTMLInputElement =>
  node instanceof HTMLInputElement && node.type === "file" && !node.matches(":disabled");

export function fileChooserInput(mustBeInPage: boolean): number | null {
  const { input } = fileChooser;
  return takesFiles(input) && (input.isConnected || !mustBeInPage) ? idOf(input) : null;
}

/** Each usable file input's id, and whether it is drawn. */
export function fileInputs(): [number, boolean][] {
  const inputs = queryAllRoots("input").filter(takesFiles);
  return inputs.map((input) => [idOf(input), input.checkVisibility({ visibilityProperty: true })]);
}

export function addFileChunk(index: number, base64: string): void {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  staged[index] = bytes;
}

/** Makes a file of the first `chunks` staged parts. */
export const takeStagedFile = (chunks: number, name: string, type: string): File =>
  new File(staged.splice(0).slice(0, chunks), name, { type });

export function transferOf(file: File): DataTransfer {
  const transfer = new DataTransfer();
  transfer.items.add(file);
  return transfer;
}

/** Chooses the staged file. False if the input cannot take it now. */
export function setInputFile(id: number, chunks: number, name: string, type: string): boolean {
  const file = takeStagedFile(chunks, name, type);
  const chooser = fileChooser.input;
  const input = chooser && idOf(chooser) === id ? chooser : resolveId(id);
  if (!takesFiles(input)) return false;
  input.files = transferOf(file).files;
  dispatchEditEvents(input);
  return true;
}

/** Downloads this document, the first time only. */
export function downloadDocument(): boolean {
  if (saved) return false;
  Object.assign(createHtml("a"), { href: location.href, download: "" }).click();
  return (saved = true);
}
