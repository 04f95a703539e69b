// What the recorder calls in a page.
export { scanned, unwatch, watch } from "./events.js";
export { frameSelectors, inspect, inspectField, inspectSelector } from "./inspect.js";
