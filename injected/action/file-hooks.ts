// Runs in the page's own world. Lets a file reach a page that asks for it without a file input.
import { intercept } from "../dom/intercept.js";

const [PageEvent, dispatch] = [Event, dispatchEvent.bind(window)];
const createElement = Document.prototype.createElementNS.bind(document, "http://www.w3.org/1999/xhtml");
let cancelOpenPicker: (() => void) | undefined;

/** A read-only handle. A real one would need a copy of the file in the site's own storage. */
function handleOf(file: File): FileSystemFileHandle {
  const permission = async (options?: { mode?: string }): Promise<PermissionState> =>
    options?.mode === "readwrite" ? "denied" : "granted";
  const handle: FileSystemFileHandle = Object.create(FileSystemFileHandle.prototype, {
    kind: { value: "file" },
    name: { value: file.name },
    getFile: { value: async () => file },
    isSameEntry: { value: async (other: unknown) => other === handle },
    queryPermission: { value: permission },
    requestPermission: { value: permission },
    createWritable: { value: () => Promise.reject(new DOMException("It is read-only.", "NotAllowedError")) },
  });
  return handle;
}

function pickThroughInput(cancellation: unknown): Promise<FileSystemFileHandle[]> {
  cancelOpenPicker?.();
  return new Promise((resolve, reject) => {
    const input = createElement("input") as HTMLInputElement;
    input.type = "file";
    input.addEventListener("change", () => resolve(Array.from(input.files ?? [], handleOf)));
    cancelOpenPicker = () => reject(cancellation);
    input.click();
  });
}

/** The browser checks the call as usual, and then aborts it if a driver is intercepting file choosers. */
function whenIntercepted(name: string, instead: (error: DOMException) => Promise<unknown>): void {
  intercept(window, name, (call, owner, values) =>
    (Reflect.apply(call, owner, values) as Promise<unknown>).catch((error: DOMException) =>
      error.message.includes("setInterceptFileChooserDialog") ? instead(error) : Promise.reject(error),
    ),
  );
}

/** Tells our own world when the page takes the files out of a drop. */
function reportReads({ isTrusted, dataTransfer }: DragEvent): void {
  if (isTrusted || !dataTransfer) return;
  for (const name of ["files", "items"]) {
    const get = (): unknown => {
      dispatch(new PageEvent("followspot-drop-read"));
      return Reflect.get(DataTransfer.prototype, name, dataTransfer);
    };
    if (!Object.hasOwn(dataTransfer, name))
      Reflect.defineProperty(dataTransfer, name, { get, configurable: true });
  }
}

/** `report` names a prompt that was declined. */
export function installFileHooks(report: (prompt: string) => void): void {
  whenIntercepted("showOpenFilePicker", pickThroughInput);
  for (const [name, prompt] of [
    ["showDirectoryPicker", "folder"],
    ["showSaveFilePicker", "save-file"],
  ] as const) {
    whenIntercepted(name, (error) => {
      report(prompt);
      return Promise.reject(error);
    });
  }
  addEventListener("drop", reportReads, true);
}
