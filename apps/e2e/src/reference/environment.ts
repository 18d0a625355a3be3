import ts from 'typescript';
import { builtVariables } from '../surface/build';
import { counted, duration } from './amounts';
import { code, prose, table } from './markdown';
import { nodesNear, numberIn } from './source';
import { SECTIONS, type Meaning } from './variables';

const INTRODUCTION = `A name that ends in \`_MS\` takes a whole number of milliseconds. A number out of its range stops the
start. Under \`midwatch up\`, set a service's or the local prober's variables for \`up\` itself.`;

export function environmentPage(): string[] {
  refuseMismatch();
  const calls = nodesNear('Variable(', ts.isCallExpression).filter(({ expression }) =>
    /^(wholeNumber|choice)Variable$/.test(expression.getText()),
  );
  const row = ([name, meaning]: [string, Meaning]): string[] => {
    const [text, given] = [meaning].flat();
    const call = calls.find(({ arguments: [first] }) => first?.getText() === `'${name}'`);
    return [code(name), given ?? (call ? defaultIn(call, name) : ''), call ? rangeIn(call, name) : '', prose(text)];
  };
  return [
    '# Environment variables',
    INTRODUCTION,
    ...SECTIONS.flatMap(({ title, note, variables }) => [
      `## ${title}`,
      note,
      table(['variable', 'default', 'range', 'meaning'], Object.entries(variables).map(row)),
    ]),
  ];
}

function refuseMismatch(): void {
  const described = SECTIONS.flatMap(({ variables }) => Object.keys(variables));
  const named = builtVariables();
  const missing = [...named].filter((name) => !described.includes(name));
  const gone = described.filter((name) => name.startsWith('MIDWATCH_') && !named.has(name));
  if (missing.length + gone.length === 0) return;
  throw new Error(`In apps/e2e/src/reference/variables.ts, add [${missing.join()}] and remove [${gone.join()}].`);
}

function defaultIn({ arguments: [, fallback] }: ts.CallExpression, name: string): string {
  if (ts.isStringLiteral(fallback as ts.Expression)) return code((fallback as ts.StringLiteral).text);
  const value = numberIn(fallback as ts.Expression);
  return name.endsWith('_MS') ? `${code(String(value))} (${duration(value)})` : code(String(value));
}

function rangeIn({ arguments: [, , least, most] }: ts.CallExpression, name: string): string {
  const shown = name.endsWith('_MS') ? duration : counted;
  return least && most ? `${shown(numberIn(least))} to ${shown(numberIn(most))}` : '';
}
