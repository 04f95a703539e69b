// Each rule of `npm run check -- imports` fails on a source that breaks it, and only then.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect } from "vitest";
import { checkCrates } from "../../scripts/layers/crates.mjs";
import { checkFolders } from "../../scripts/layers/folders.mjs";
import { moduleCycles } from "../../scripts/layers/modules.mjs";
import { test } from "../support/base.js";

function write(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

test.for([
  ["lib/core/a.ts", 'import OpenAI from "openai"', false],
  ["lib/fetch/a.ts", 'import type { A } from "openai/helpers/browser"', false],
  ["lib/recorder/a.ts", 'type A = import("openai").OpenAI', false],
  ["lib/cli/a.ts", 'await import("../openai/driver.js")', false],
  ["lib/cli/a.ts", 'import { a } from "../index.js"', false],
  ["lib/core/a.ts", 'export { a } from "../recorder/run.js"', false],
  ["lib/openai/a.ts", 'import { a } from "ws"', false],
  ["lib/loose.ts", "", false],
  ["injected/dom/a.ts", 'import { a } from "../snapshot/walk.js"', false],
  ["injected/snapshot/a.ts", 'import { a } from "../action/edit.js"', false],
  ["injected/action/a.ts", 'import { a } from "../recorder/events.js"', false],
  ["injected/recorder/a.ts", 'import { a } from "../fetch/index.js"', false],
  ["injected/dom/a.ts", 'import { a } from "node:fs"', false],
  ["lib/openai/a.ts", 'import "openai/helpers/browser"; import "../core/driver.js"', true],
  ["injected/fetch/a.ts", 'import "../action/edit.js"; import "../../lib/generated/page.js"', true],
] as const)("%s with %s passes: %s", ([file, text, passes], { tmp }) => {
  write(join(tmp, file), text);
  expect(checkFolders(tmp)).toEqual(passes ? [] : [expect.stringContaining(file)]);
});

test.for([
  ["browser", "followspot-page", 10, []],
  ["browser", "followspot-tools", 10, ["followspot-browser depends on followspot-tools"]],
  ["browser", "followspot-recorder", 10, ["followspot-browser depends on followspot-recorder"]],
  ["fetch", "followspot-tools", 10, ["followspot-fetch depends on followspot-tools"]],
  ["tools", "napi", 10, ["followspot-tools depends on napi"]],
  ["new", "serde", 10, [expect.stringContaining("in no layer")]],
  ["tools", "serde", 11, [expect.stringContaining("11 of 51 lines")]],
] as const)("the crate %s, with %s and %i lines", ([name, dependency, lines, errors], { tmp }) => {
  const crate = (name: string, lines: number, dependencies: object[] = []) => {
    write(join(tmp, name, "src/lib.rs"), "\n".repeat(lines));
    return { name: `followspot-${name}`, manifest_path: join(tmp, name, "Cargo.toml"), dependencies };
  };
  const others = ["cdp", "policy", "redact", "text"].map((other) => crate(other, 10));
  const path = dependency.startsWith("followspot") ? tmp : undefined;
  expect(checkCrates([...others, crate(name, lines, [{ name: dependency, path }])])).toEqual(errors);
});

const LIB = "mod a; mod b; pub use a::{One, inner::Two as Renamed}; pub fn top() { a::go() }";

// `a` uses `b` in every case.
test.for([
  ["b.rs", "use crate::a::One;", true],
  ["b.rs", "use crate::a;", true],
  ["b.rs", "fn f() { crate::a::go::<u8>() }", true],
  ["b.rs", "use super::a::One;", true],
  ["b/deep/mod.rs", "use super::super::a::One;", true],
  ["b.rs", "mod inline { use super::super::One; }", true],
  ["b.rs", "use crate::{b::{X, Y}, a::{self, inner::{Two}}};", true],
  ["b.rs", "use crate::One;", true],
  ["b.rs", "use crate::{Renamed as Again};", true],
  ["b.rs", "use crate::*; fn f(one: One) {}", true],
  ["b.rs", "fn f() { crate::top() }", false],
  ["b.rs", "fn f<'x>(_: &'x u8) { let _ = '\"'; crate::a::go(); let _ = \"\"; }", true],
  ["b.rs", "#[cfg(test)] mod tests { fn f() {} } use crate::One;", true],
  ["b/deep.rs", "use super::a::One;", false],
  ["b.rs", "mod inline { use super::One; }", false],
  ["b.rs", '/// [`crate::a::One`]\nconst S: &str = r#"" crate::a::One"#;', false],
  ["b.rs", "#[cfg(test)] mod tests { fn f() {} use crate::a::One; }", false],
  ["b/tests.rs", "use crate::a::One;", false],
] as const)("%s with %s is a cycle: %s", ([file, text, isCycle]) => {
  const sources = { "lib.rs": LIB, "a.rs": "use crate::b::X;", "b.rs": "", [file]: text };
  const cycles = moduleCycles(new Map(Object.entries(sources)));
  expect(cycles).toEqual(isCycle ? [expect.stringContaining(file)] : []);
});

test("a name that lib.rs re-exports with a glob leads to its module", () => {
  const sources = {
    "lib.rs": "pub use a::*;",
    "a.rs": "pub struct One(crate::b::X);",
    "b.rs": "use crate::One;",
  };
  expect(moduleCycles(new Map(Object.entries(sources)))).toEqual(["a.rs -> b.rs -> a"]);
});
