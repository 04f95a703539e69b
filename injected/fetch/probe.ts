// Runs in the page's own world, and tells web fetch whether any script observes scrolling.
import { onCall } from "../dom/intercept.js";

let observesScrolling = false;

onCall(IntersectionObserver.prototype, "observe", () => (observesScrolling = true));
onCall(EventTarget.prototype, "addEventListener", (type) => (observesScrolling ||= type === "scroll"));

Object.defineProperty(window, "followspotObservesScrolling", {
  value: () => observesScrolling || Boolean(window.onscroll),
});
