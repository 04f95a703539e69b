// The page script. It runs in an isolated world of every frame, where Rust calls it by name.
import * as webFetch from "./fetch/index.js";
import * as recorder from "./recorder/index.js";
import { caretToEnd, choose, fillHere, focus, insertHere, selection, setValue } from "./action/edit.js";
import { chosenInput, fileInputs, giveFile, saveDocument, stageFile } from "./action/files.js";
import { disarm, hitTest, hitTestFrame, inputEffects, installInterceptor } from "./action/hit-test.js";
import { refuseExternalSchemes, reportPrompts } from "./action/schemes.js";
import { scrollBy, scrollTo, turnList } from "./action/scroll.js";
import { drawListInPage } from "./action/select-popup.js";
import { adopt, takeSuspects } from "./dom/discovery.js";
import { encode } from "./dom/json.js";
import { animationsEnd, nextChange, watchChanges } from "./dom/mutations.js";
import { nextFrame, sleep, timersLost } from "./dom/timers.js";
import { reportTitles } from "./dom/title.js";
import { invalidSelector, mask, paintedTexts, unmask } from "./snapshot/mask.js";
import { walk } from "./snapshot/walk.js";

const functions = {
  ...recorder,
  ...webFetch,
  hitTest,
  hitTestFrame,
  animationsEnd,
  caretToEnd,
  choose,
  chosenInput,
  disarm,
  drawListInPage,
  drawn: nextFrame,
  fileInputs,
  fillHere,
  focus,
  giveFile,
  insertHere,
  invalidSelector,
  mask,
  nextChange,
  paintedTexts,
  inputEffects,
  saveDocument,
  scrollBy,
  scrollTo,
  selection,
  setValue,
  stageFile,
  turnList,
  timersLost,
  unmask,
  walk,
  watchChanges,
};

const nothing = (): void => {};

/** With `later`, the call first lets the tasks run that an input has just queued. */
function call(name: keyof typeof functions, args: string, later: boolean): string | Promise<string> {
  if (later) return sleep(0).then(() => call(name, args, false));
  // A popup's first page inherits the window of its empty one, with our listeners. Chromium may skip
  // the capture phase until the new document has gained a capturing listener of its own.
  document.addEventListener("followspot", nothing, true);
  const result = (functions[name] as (...values: unknown[]) => unknown)(...(JSON.parse(args) as unknown[]));
  return result instanceof Promise ? result.then(encode) : encode(result);
}

// An element with the id "followspot" is a global too, but not an own property.
if (!Object.hasOwn(globalThis, "followspot")) {
  Object.defineProperty(globalThis, "followspot", { value: { call, adopt, takeSuspects } });
  installInterceptor();
  reportTitles();
  reportPrompts();
}
// Per document: a popup's first page keeps the window of its empty one, but not its policies.
refuseExternalSchemes();
