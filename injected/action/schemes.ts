// Cancels navigations to URLs that the browser would hand to another program, such as mailto:.
// A launched browser also blocks them itself, but then replaces the page with an error page.
import { createHtml } from "../dom/tree.js";

/** A binding that Rust adds to this world, unless it only observes the browser. */
declare const followspotRefusedUrl: ((url: string) => void) | undefined;
/** The Navigation API, which TypeScript's DOM types lack. */
declare const navigation: EventTarget;

const FRAME_POLICY = "frame-src http: https: blob: data:";
const IN_BROWSER = /^(https?|about|blob|data|javascript):/;

/** A frame's first navigation fires no `navigate` event. A policy stays in force after its element is removed. */
function restrictFrames(): void {
  const head = createHtml("head");
  const meta = head.appendChild(createHtml("meta") as HTMLMetaElement);
  meta.httpEquiv = "Content-Security-Policy";
  meta.content = FRAME_POLICY;
  (document.documentElement ?? document).append(head);
  head.remove();
}

export function refuseExternalSchemes(): void {
  if (typeof followspotRefusedUrl !== "function") return;
  const report = (url: string): void => followspotRefusedUrl(url.slice(0, 2000));
  navigation.addEventListener("navigate", (event) => {
    const { url } = (event as Event & { destination: { url: string } }).destination;
    if (IN_BROWSER.test(url) || event.defaultPrevented) return;
    event.preventDefault();
    report(url);
  });
  restrictFrames();
  document.addEventListener("securitypolicyviolation", ({ isTrusted, originalPolicy, blockedURI }) => {
    if (isTrusted && originalPolicy === FRAME_POLICY) report(blockedURI);
  });
}

/** Passes on what `prompts.ts`, in the page's own world, has declined. */
declare const followspotDeclined: ((prompt: string) => void) | undefined;

export function reportPrompts(): void {
  if (typeof followspotDeclined !== "function") return;
  addEventListener("followspot-declined", (event) =>
    followspotDeclined(String((event as CustomEvent).detail)),
  );
}
