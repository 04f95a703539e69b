// The recorder's bundle. It runs after the main one, while a run is being recorded.
import type { RecorderFunctions } from "../../lib/generated/observe.js";
import { register } from "../dom/functions.js";
import { scanHooks } from "../snapshot/walk.js";
import * as events from "./events.js";
import * as inspection from "./inspect.js";
import { beginScan, scanRoot } from "./text-changes.js";

const isNew = register<RecorderFunctions>({ ...events, ...inspection });
if (isNew) Object.assign(scanHooks, { begin: beginScan, enterRoot: scanRoot });
