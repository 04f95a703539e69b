// Selectors that Playwright resolves to one element, and that come out the same on the next run.
import {
  attrOf,
  enclosingRoots,
  getter,
  isElement,
  matches,
  parentNodeOf,
  queryAllRoots,
  tagOf,
} from "../dom/tree.js";

const NAMING_ATTRIBUTES = ["data-testid", "data-test", "data-qa", "aria-label", "title"];
const MAX_LENGTH = 60;
/** What frameworks generate: counters, hashes and React's `:r1:`. */
const GENERATED =
  /\d{3}|^\W|^_r_|[:«]|^(ember|mui|radix|react|headlessui|css|sc|svelte|jsx)[\d_-]|(\d[a-z]+){2}/i;
/** Classes that hover, focus or the action itself may add. */
const TRANSIENT =
  /active|hover|focus|selected|open|checked|current|valid|dirty|pristine|touched|disabled|loading|error/i;
const childrenOf = getter(Element.prototype, "children");

/** The shadow roots seen so far. Searching for them would cost a pass over the page on each click. */
export const knownRoots = new Set<ShadowRoot>();

/** The matches in the document and its open shadow roots, which Playwright's CSS looks into. */
export function queryAll(selector: string): Element[] {
  const open = [...knownRoots].filter((root) => root.isConnected && root.mode === "open");
  return queryAllRoots(selector, [document, ...open]);
}

/** Replay scripts take any selector with a `#` for an id, and any with `>>` for a chain. */
function attribute(element: Element, name: string): string | undefined {
  const value = attrOf(element, name);
  return value && value.length <= MAX_LENGTH && !/["\\#\p{Cc}]|>>|\d{5}/u.test(value)
    ? `[${name}="${value}"]`
    : undefined;
}

function* candidates(element: Element): Generator<string> {
  const tag = CSS.escape(tagOf(element));
  const id = attrOf(element, "id");
  if (id && id.length <= MAX_LENGTH && !GENERATED.test(id)) yield `${tag}#${CSS.escape(id)}`;
  const name = attribute(element, "name");
  if (name) yield tag + name;
  const value =
    name && matches(element, "button, [type=radio], [type=checkbox]") && attribute(element, "value");
  if (value) yield tag + name + value;
  for (const naming of NAMING_ATTRIBUTES) {
    const named = attribute(element, naming);
    if (named) yield tag + named;
  }
  const classes = attrOf(element, "class")?.split(/\s+/) ?? [];
  const stable = classes.filter(
    (one) => /^[a-z][\w-]*$/i.test(one) && !GENERATED.test(one) && !TRANSIENT.test(one),
  );
  for (const one of stable.slice(0, 3)) yield `${tag}.${one}`;
  yield tag;
}

function unique(element: Element): string | undefined {
  for (const selector of candidates(element)) {
    const found = queryAll(selector);
    if (found.length === 1 && found[0] === element) return selector;
  }
  return undefined;
}

function stepTo(element: Element): string {
  const tag = tagOf(element);
  const parent = parentNodeOf(element);
  const siblings = parent && isElement(parent) ? childrenOf(parent) : (parent as ParentNode | null)?.children;
  const alike = Array.from(siblings ?? []).filter((sibling) => tagOf(sibling) === tag);
  return CSS.escape(tag) + (alike.length > 1 ? `:nth-of-type(${alike.indexOf(element) + 1})` : "");
}

/** The path down from the nearest ancestor that has a selector of its own. */
function pathTo(element: Element): string {
  const steps: string[] = [];
  let at = element;
  let anchor = unique(at);
  while (!anchor) {
    const parent = parentNodeOf(at);
    const above = parent instanceof ShadowRoot ? parent.host : parent;
    if (!above || !isElement(above)) return [stepTo(at), ...steps].join(" > ");
    steps.unshift(stepTo(at));
    at = above;
    anchor = unique(at);
  }
  // To Playwright a host's children are both those of its light tree and those of its shadow root.
  let found = [at];
  for (const step of steps) {
    const below = found.flatMap((one) => [...childrenOf(one), ...(one.shadowRoot?.children ?? [])]);
    found = below.filter((child) => matches(child, step));
  }
  return [anchor, ...steps].join(" > ") + (found.length > 1 ? ` >> nth=${found.indexOf(element)}` : "");
}

export function selectorOf(element: Element): string {
  for (const root of enclosingRoots(element)) knownRoots.add(root);
  return pathTo(element);
}

/** The likeliest selector, not checked against the page. */
export const uncheckedSelector = (element: Element): string => candidates(element).next().value;
