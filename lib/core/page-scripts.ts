// The scripts that Rust adds to every document.
import { main, probe, prompts, recorder, webFetch } from "followspot:page-script";
import type { Scripts } from "../../native/index.cjs";

export const driverScripts: Scripts = { isolated: main, mainWorld: prompts };
export const fetchScripts: Scripts = { isolated: main + webFetch, mainWorld: prompts + probe };
/** Added to a driver's isolated world for the length of a run. */
export const recorderScript: string = recorder;
