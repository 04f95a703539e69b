// Finds cycles among a crate's top-level modules. A name that lib.rs re-exports counts as a use of the
// module that it comes from. Tests are left out.

const ROOT = "lib.rs";
const SKIPPED = /\/\/.*|\/\*[^]*?\*\/|\b[bc]?r(#*)"[^]*?"\1|"(?:\\[^]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'/gu;

/**
 * The tokens of a file, without comments, literals and `#[cfg(test)]` items.
 * @param {string} text
 */
function tokenize(text) {
  const tokens = text.replace(SKIPPED, " ").match(/#\[cfg\(test\)\]|\w+|::|\S/g) ?? [];
  let [skipping, depth] = [false, 0];
  return tokens.filter((token) => {
    skipping ||= token === "#[cfg(test)]";
    if (!skipping) return true;
    depth += Number(token === "{") - Number(token === "}");
    skipping = depth > 0 || (depth === 0 && token !== ";" && token !== "}");
    if (!skipping) depth = 0;
    return false;
  });
}

/**
 * A path from the crate's root, and the name that it gets if it is in a `use`.
 * @typedef {{ path: string[], name: string, isUse: boolean }} Reference
 */

/**
 * Every path in a file, with `use` groups expanded, and `crate`, `self` and `super` resolved.
 * @param {string[]} tokens
 * @param {string[]} module The file's own path.
 */
function referencesIn(tokens, module) {
  /** @type {Reference[]} */
  const references = [];
  /** For each open brace, the name of the inline module that it opens. @type {(string | undefined)[]} */
  const braces = [];
  let at = 0;

  /** @param {string[]} prefix @param {boolean} isUse */
  function readPath(prefix, isUse) {
    const token = tokens[at++] ?? "";
    if (token === "{") {
      while (at < tokens.length && tokens[at] !== "}") {
        if (tokens[at] === ",") at++;
        else readPath(prefix, isUse);
      }
      at++;
      return;
    }
    let path = [...prefix, token];
    if (token === "crate") path = [];
    else if (token === "self") path = prefix;
    else if (token === "super") path = prefix.slice(0, -1);
    if (tokens[at] === "::") {
      at++;
      return readPath(path, isUse);
    }
    if (isUse && tokens[at] === "as") at += 2;
    references.push({ path, name: tokens[at - 1] ?? "", isUse });
  }

  while (at < tokens.length) {
    const [token = "", before] = [tokens[at], tokens[at - 1]];
    if (
      /^\w/.test(token) &&
      token !== "use" &&
      before !== "mod" &&
      before !== "." &&
      tokens[at + 1] !== ":"
    ) {
      readPath([...module, ...braces.filter((name) => name !== undefined)], before === "use");
      continue;
    }
    if (token === "{") braces.push(tokens[at - 2] === "mod" ? before : undefined);
    if (token === "}") braces.pop();
    at++;
  }
  return references;
}

/**
 * For each top-level module, the others that it uses, with a file that does.
 * @param {Map<string, string>} sources
 */
function moduleGraph(sources) {
  const files = [...sources]
    .filter(([file]) => !/(^|\/)tests(\/|\.rs$)/.test(file))
    .map(([file, text]) => {
      const module = file === ROOT ? [] : file.replace(/(\/mod)?\.rs$/, "").split("/");
      const tokens = tokenize(text);
      return { file, top: module[0] ?? ROOT, tokens, references: referencesIn(tokens, module) };
    });
  const modules = new Set(files.map(({ top }) => top));

  /** The module that each name at the crate's root comes from. @type {Map<string, string>} */
  const owners = new Map();
  /** @param {string} top */
  const claimItems = (top) => {
    const code = files.flatMap((file) => (file.top === top ? file.tokens : [])).join(" ");
    const items = code.matchAll(/\b(?:struct|enum|trait|type|fn|const(?! fn)|static) (\w+)/g);
    for (const [, name = ""] of items) owners.set(name, top);
  };
  for (const { path, name, isUse } of files.find(({ top }) => top === ROOT)?.references ?? []) {
    const [first = ""] = path;
    if (!isUse || !modules.has(first)) continue;
    if (name === "*") claimItems(first);
    else owners.set(name, first);
  }

  /** @type {Map<string, Map<string, string>>} */
  const graph = new Map([...modules].map((top) => [top, new Map()]));
  for (const { file, top, references } of files) {
    // After `use crate::*`, any name in the file may be one of the root's.
    const hasGlob = references.some(({ path }) => path.join() === "*");
    for (const { path, isUse } of references) {
      const [first = "", second] = hasGlob && path[0] === top ? path.slice(1) : path;
      const isModule = modules.has(first) && (second !== undefined || (isUse && !owners.has(first)));
      const target = isModule ? first : owners.get(first);
      if (target && target !== top) graph.get(top)?.set(target, file);
    }
  }
  return graph;
}

/**
 * Describes the shortest cycle through each module that is in one, unless an earlier cycle includes it.
 * @param {Map<string, string>} sources The crate's files, by their path from `src`.
 */
export function moduleCycles(sources) {
  const graph = moduleGraph(sources);
  const [reported, cycles] = [new Set(), /** @type {string[]} */ ([])];
  for (const start of graph.keys()) {
    if (reported.has(start)) continue;
    // Breadth first: a Map's iterator also yields the entries that are added on the way.
    const routes = new Map([[start, [start]]]);
    for (const [module, route] of routes) {
      const used = graph.get(module) ?? new Map();
      if (used.has(start)) {
        const files = route.map((from, index) => graph.get(from)?.get(route[index + 1] ?? start));
        cycles.push([...files, start].join(" -> "));
        for (const member of route) reported.add(member);
        break;
      }
      for (const next of used.keys()) if (!routes.has(next)) routes.set(next, [...route, next]);
    }
  }
  return cycles;
}
