// Tells Rust the top document's title as it changes, so that `state()` can answer from memory.
// The browser's own events give the URL in place of a missing title, query and all.

/** A binding that Rust adds to this world. */
declare const followspotTitle: ((title: string) => void) | undefined;

export function reportTitles(): void {
  if (window !== top) return;
  let last = "";
  const report = (): void => {
    if (document.title === last || typeof followspotTitle !== "function") return;
    last = document.title;
    followspotTitle(last.slice(0, 2000).toWellFormed());
  };
  const start = (): void => {
    report();
    const changes = { subtree: true, childList: true, characterData: true };
    if (document.head) new MutationObserver(report).observe(document.head, changes);
  };
  if (document.readyState === "loading") addEventListener("DOMContentLoaded", start, true);
  else start();
}
