// The page script. It runs in an isolated world of every frame, where Rust calls it by name.
import { hitTest, hitTestFrame, disarm, installGuard, inputEffects } from "./hit-test.js";
import { animationsEnd, nextChange, watchChanges } from "./changes.js";
import { sleep, timersLost } from "./clock.js";
import { caretToEnd, choose, fillHere, focus, insertHere, selection, setValue } from "./edit.js";
import { encode } from "./encode.js";
import { chosenInput, fileInputs, giveFile, saveDocument, stageFile } from "./files.js";
import * as fetching from "./fetch/index.js";
import { invalidSelector, mask, paintedTexts, unmask } from "./mask.js";
import { drawListInPage } from "./picker.js";
import { drawn, scrollBy, scrollTo, turnList } from "./scroll.js";
import { refuseExternalSchemes, reportPrompts } from "./schemes.js";
import { adopt, takeSuspects } from "./survey.js";
import { reportTitles } from "./title.js";
import { walk } from "./walk.js";
import * as recorder from "./watch/index.js";

const functions = {
  ...recorder,
  ...fetching,
  hitTest,
  hitTestFrame,
  animationsEnd,
  caretToEnd,
  choose,
  chosenInput,
  disarm,
  drawListInPage,
  drawn,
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
  installGuard();
  reportTitles();
  reportPrompts();
}
// Per document: a popup's first page keeps the window of its empty one, but not its policies.
refuseExternalSchemes();
