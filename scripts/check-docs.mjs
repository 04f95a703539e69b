// Holds the documentation to the code: snippets type-check against dist/, links lead somewhere, and every
// export is documented and free of `any`.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ts from "typescript";
import { attempt, fail, root } from "./lib/shell.mjs";

/** @type {string[]} */
const faults = [];
const pages = [".", "docs", "examples"].flatMap((folder) =>
  readdirSync(join(root, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(root, folder, name)),
);

/** What a snippet may use without declaring it, as a reader would take for granted. */
const GIVEN = `
declare const driver: import("followspot").FollowspotDriver;
declare const run: import("followspot").Run;
declare const client: import("openai").OpenAI;
declare const runner: import("openai/helpers/responses-tool-runner").ResponsesToolRunner;
declare const task: string;
`;

function checkSnippets() {
  const folder = join(root, "target", "snippets");
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  for (const page of pages) {
    const text = readFileSync(page, "utf8");
    for (const [index, match] of [...text.matchAll(/^ *```ts\n(.*?)^ *```$/gms)].entries()) {
      // Blank lines in front make tsc's line numbers those of the page.
      const padding = "\n".repeat(text.slice(0, match.index).split("\n").length);
      const name = `${relative(root, page).replaceAll(/[\\/]/g, "-")}.${index + 1}.mts`;
      writeFileSync(join(folder, name), padding + match[1]);
    }
  }
  writeFileSync(join(folder, "given.d.ts"), GIVEN);
  const config = {
    extends: "../../examples/tsconfig.json",
    compilerOptions: { noUnusedLocals: false },
    include: ["."],
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify(config));
  if (attempt("tsc", ["-p", folder]).status !== 0) faults.push("a snippet does not type-check");
}

/** @param {string} page */
const anchorsOf = (page) =>
  Array.from(readFileSync(page, "utf8").matchAll(/^#+ (.*)$/gm), ([, heading = ""]) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

/** @param {string} page */
function checkLinks(page) {
  const prose = readFileSync(page, "utf8").replaceAll(/```.*?```|`[^`\n]*`/gs, "");
  for (const [link, path, anchor] of prose.matchAll(/\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)/g)) {
    const target = path ? join(dirname(page), path) : page;
    if (existsSync(target) && (!anchor || anchorsOf(target).includes(anchor))) continue;
    faults.push(`${relative(root, page)} links to nothing: ${link.slice(1)}`);
  }
}

/** @param {string} file */
function checkDeclarations(file) {
  const path = join(root, "dist", file);
  const program = ts.createProgram([path], { noResolve: true, noLib: true, types: [] });
  const checker = program.getTypeChecker();
  const source = program.getSourceFile(path) ?? fail(`There is no dist/${file}.`);
  const module = checker.getSymbolAtLocation(source) ?? fail(`dist/${file} is not a module.`);
  for (const exported of checker.getExportsOfModule(module)) {
    const symbol = exported.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
    // What is passed on from another package has no declaration here.
    if (symbol.declarations?.length && symbol.getDocumentationComment(checker).length === 0) {
      faults.push(`${file}: ${exported.name} has no doc comment`);
    }
  }
  /** @param {ts.Node} node */
  const visit = (node) => {
    if (node.kind === ts.SyntaxKind.AnyKeyword) faults.push(`${file}: any, in ${node.parent.getText()}`);
    // An augmentation has to repeat the other package's type parameters.
    if (!ts.isModuleDeclaration(node)) node.forEachChild(visit);
  };
  visit(source);
}

checkSnippets();
pages.forEach(checkLinks);
["index.d.ts", "testing.d.ts", "vitest.d.ts"].forEach(checkDeclarations);
if (faults.length > 0) fail(faults.join("\n"));
