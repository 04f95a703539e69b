// The main bundle of the page script. It runs in an isolated world of every frame, where Rust calls it by name.
import type { PageFunctions } from "../lib/generated/functions.js";
import { refuseExternalSchemes, reportPrompts } from "./action/schemes.js";
import * as api from "./api.js";
import { recognizeForeignNodes } from "./dom/realms.js";
import { reportTitles } from "./dom/title.js";

const { encode, functions, installInterceptor, register, registerNodes, sleep, takeCandidates } = api;
const nothing = (): void => {};

/** With `deferred`, the call first lets the tasks run that an input has just queued. */
function call(name: string, args: string, deferred: boolean): string | Promise<string> {
  if (deferred) return sleep(0).then(() => call(name, args, false));
  // A popup's first page inherits the window of its empty one, with our listeners. Chromium may skip
  // the capture phase until the new document has gained a capturing listener of its own.
  document.addEventListener("followspot", nothing, true);
  const run = functions.get(name);
  if (!run) throw new Error(`${name} is not loaded`);
  const result = run(...(JSON.parse(args) as unknown[]));
  return result instanceof Promise ? result.then(encode) : encode(result);
}

// An element with the id "followspot" is a global too, but not an own property.
if (!Object.hasOwn(globalThis, "followspot")) {
  Object.defineProperty(globalThis, "followspot", { value: { call, registerNodes, takeCandidates, api } });
  register<PageFunctions>(api);
  recognizeForeignNodes();
  installInterceptor();
  reportTitles();
  reportPrompts();
}
// Per document: a popup's first page keeps the window of its empty one, but not its policies.
refuseExternalSchemes();
