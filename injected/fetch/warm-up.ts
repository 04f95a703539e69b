// A new renderer spends much of its first page loading fonts and compiling this script. A spare tab
// does both ahead of time, on a page of its own.
import type { WalkOptions } from "../../lib/generated/facts.js";
import { encode } from "../dom/json.js";
import { walk } from "../snapshot/walk.js";
import { bannerCandidates } from "./cookie-banners.js";
import { finishAnimations } from "./reveal.js";

const FAMILIES = ["serif", "sans-serif", "monospace", "Arial", "Helvetica", "Georgia", "system-ui"];
const ITERATIONS = 3;

const sample = (family: string): string => `
  <section class="part" style="font-family: ${family}; position: relative; overflow: hidden; background: #eee">
    <h2>“A heading” — with a dash</h2>
    <p>Some <b>bold</b>, <i>italic</i> and <a href="https://a.invalid/">linked</a> words. <img alt="A picture">
    <ul style="display: flex"><li>One<li><span></span></ul><table><tr><td>A cell</table>
    <form><label>A field <input></label><select><option>One</select><button>Send</button></form>
    <svg><path d="M0 0h9v9z"/></svg>
  </section>`;

export function warmUp(options: WalkOptions): void {
  if (location.href !== "about:blank") return;
  document.body.innerHTML = FAMILIES.map(sample).join("");
  finishAnimations();
  bannerCandidates(["cookie"]);
  for (let round = 0; round < ITERATIONS; round++) encode(walk(options));
  document.body.replaceChildren();
}
