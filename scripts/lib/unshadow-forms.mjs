// Rewrites the page script so that no field name can shadow a property of its form. See injected/dom/forms.ts.
import { join, resolve } from "node:path";
import ts from "typescript";
import { root } from "./shell.mjs";

const FOLDER = join(root, "injected");
const HELPER = join(FOLDER, "dom", "forms.ts");

/**
 * The expression whose properties a node uses, if it uses any.
 * @param {ts.Node} node
 */
function receiverOf(node) {
  if (ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node)) return node.expression;
  if (ts.isVariableDeclaration(node) && ts.isObjectBindingPattern(node.name)) return node.initializer;
  if (!ts.isBinaryExpression(node)) return undefined;
  const { kind } = node.operatorToken;
  const destructures = kind === ts.SyntaxKind.EqualsToken && ts.isObjectLiteralExpression(node.left);
  return destructures || kind === ts.SyntaxKind.InKeyword ? node.right : undefined;
}

/**
 * @param {ts.SourceFile} file
 * @param {ts.TypeChecker} checker
 * @param {ts.Type} form
 */
function rewrite(file, checker, form) {
  /** @type {(type: ts.Type) => boolean} */
  const admitsForm = (type) =>
    type.isUnionOrIntersection()
      ? type.types.some(admitsForm)
      : checker.isTypeAssignableTo(form, checker.getBaseConstraintOfType(type) ?? type);
  /** @type {(node: ts.Node) => boolean} A cast proves nothing. */
  const mayBeForm = (node) =>
    admitsForm(checker.getTypeAtLocation(node)) ||
    ((ts.isAsExpression(node) || ts.isParenthesizedExpression(node)) && mayBeForm(node.expression));

  /** @type {[position: number, text: string][]} */
  const insertions = [];
  /** @param {ts.Node} node */
  function visit(node) {
    const receiver = receiverOf(node);
    const wraps = receiver && mayBeForm(receiver);
    if (wraps) insertions.push([receiver.getStart(), "($unshadowed("]);
    ts.forEachChild(node, visit);
    if (wraps) {
      // The parentheses end an optional chain, so it has to be started again.
      const endsChain = ts.isOptionalChain(node) && !ts.isNonNullChain(node) && !node.questionDotToken;
      const restart = ts.isPropertyAccessExpression(node) ? "?" : "?.";
      insertions.push([receiver.end, `))${endsChain ? restart : ""}`]);
    }
    if (ts.isObjectBindingPattern(node) && !receiverOf(node.parent) && mayBeForm(node)) {
      const { line } = file.getLineAndCharacterOfPosition(node.getStart());
      throw new Error(`${file.fileName}:${line + 1}: this may be a form, so destructure it in a declaration`);
    }
  }
  visit(file);

  let [text, from] = [`import { unshadowed as $unshadowed } from ${JSON.stringify(HELPER)};`, 0];
  for (const [position, inserted] of insertions.toSorted(([a], [b]) => a - b)) {
    text += file.text.slice(from, position) + inserted;
    from = position;
  }
  return text + file.text.slice(from);
}

/** @returns {import("esbuild").Plugin} */
export function unshadowForms() {
  const { config } = ts.readConfigFile(join(FOLDER, "tsconfig.json"), ts.sys.readFile);
  const { fileNames, options } = ts.parseJsonConfigFileContent(config, ts.sys, FOLDER);
  const program = ts.createProgram(fileNames, options);
  const checker = program.getTypeChecker();
  const symbol = checker.resolveName("HTMLFormElement", undefined, ts.SymbolFlags.Type, false);
  const form = checker.getDeclaredTypeOfSymbol(/** @type {ts.Symbol} */ (symbol));
  const files = program
    .getSourceFiles()
    .filter((file) => fileNames.includes(file.fileName) && resolve(file.fileName) !== HELPER);
  const sources = new Map(files.map((file) => [resolve(file.fileName), rewrite(file, checker, form)]));
  return {
    name: "unshadow-forms",
    setup(plugin) {
      plugin.onLoad({ filter: /\.ts$/ }, ({ path }) => {
        const contents = sources.get(path);
        return contents === undefined ? undefined : { contents, loader: "ts" };
      });
    },
  };
}
