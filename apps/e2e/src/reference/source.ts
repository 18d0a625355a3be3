// Reads what the build does not keep as data: comments, and the arguments of calls.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import ts from 'typescript';
import * as contracts from '#libs/contracts';
import { CHECKOUT, NOT_THE_PRODUCT } from '../surface/build';

let sources: { file: string; text: string }[] | undefined;

/** The nodes of one kind, in each of the product's files that has the word. */
export function nodesNear<Node extends ts.Node>(word: string, isWanted: (node: ts.Node) => node is Node): Node[] {
  sources ??= globSync('{apps,libs}/**/*.ts', { cwd: CHECKOUT, ignore: [...NOT_THE_PRODUCT, '**/*spec.ts'] })
    .sort()
    .map((file) => ({ file, text: readFileSync(join(CHECKOUT, file), 'utf8') }));
  return sources
    .filter(({ text }) => text.includes(word))
    .flatMap(({ file, text }) => within(ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true), isWanted));
}

function within<Node extends ts.Node>(root: ts.Node, isWanted: (node: ts.Node) => node is Node): Node[] {
  const found: Node[] = [];
  const visit = (node: ts.Node): void => {
    if (isWanted(node)) found.push(node);
    ts.forEachChild(node, visit);
  };
  visit(root);
  return found;
}

export function commentOn(node: ts.VariableDeclaration | ts.PropertyAssignment): string {
  const text = ts.getTextOfJSDocComment(ts.getJSDocCommentsAndTags(node).find(ts.isJSDoc)?.comment);
  if (text) return text.replace(/\s+/g, ' ');
  throw new Error(`${node.getSourceFile().fileName}: give ${node.name.getText()} a /** comment */ for the reference.`);
}

/** The value of a product or power of literals, of its own file's constants, and of the contracts' limits. */
export function numberIn(node: ts.Expression): number {
  if (ts.isNumericLiteral(node)) return Number(node.text);
  if (ts.isBinaryExpression(node)) {
    const operator = node.operatorToken.getText();
    if (operator === '*') return numberIn(node.left) * numberIn(node.right);
    if (operator === '**') return numberIn(node.left) ** numberIn(node.right);
  }
  const text = node.getText();
  const declarations = within(node.getSourceFile(), ts.isVariableDeclaration);
  const own = declarations.find(({ name }) => name.getText() === text)?.initializer;
  if (own) return numberIn(own);
  const shared = text.split('.').reduce<unknown>((from, key) => Reflect.get(Object(from) as object, key), contracts);
  if (typeof shared === 'number') return shared;
  throw new Error(`${node.getSourceFile().fileName}: the reference cannot work out ${text}. Write it as a number.`);
}
