// What the recorder calls in a page.
export { scanned, unwatch, watch } from "./events.js";
export { frameSelectors, inspect, inspectSelector } from "./inspect.js";
