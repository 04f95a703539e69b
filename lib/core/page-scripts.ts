// The scripts that Rust adds to every document.
import { main, probe, prompts, recorder, timerTracker, webFetch } from "followspot:page-script";
import type { Scripts } from "../../native/index.cjs";

export const driverScripts: Scripts = { isolated: main, mainWorld: prompts + timerTracker };
export const fetchScripts: Scripts = { isolated: main + webFetch, mainWorld: prompts + timerTracker + probe };
/** Added to a driver's isolated world for the length of a run. */
export const recorderScript: string = recorder;
