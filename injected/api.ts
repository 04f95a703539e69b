// The main bundle's exports. Rust calls some of them by name. The build links the imports of recorder/ and
// fetch/ to them, so that a document has one set of node ids and observers.
export * from "./action/drop-zones.js";
export * from "./action/edit.js";
export * from "./action/field-text.js";
export * from "./action/files.js";
export * from "./action/hit-test.js";
export * from "./action/options.js";
export * from "./action/points.js";
export * from "./action/scroll.js";
export * from "./action/select-popup.js";
export * from "./dom/controls.js";
export * from "./dom/discovery.js";
export * from "./dom/editors.js";
export * from "./dom/functions.js";
export * from "./dom/ids.js";
export * from "./dom/json.js";
export * from "./dom/mutations.js";
export * from "./dom/page-work.js";
export * from "./dom/timers.js";
export * from "./dom/tree.js";
export * from "./dom/viewport.js";
export * from "./snapshot/element.js";
export * from "./snapshot/layers.js";
export * from "./snapshot/mask.js";
export * from "./snapshot/walk.js";
export { walk } from "./action/drawn-state.js";
