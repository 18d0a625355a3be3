// Each object named `*LIMITS` is a section. A limit's comment says what it limits, and may go on with "Past it:".
import ts from 'typescript';
import { counted, duration, size } from './amounts';
import { prose, table } from './markdown';
import { commentOn, nodesNear, numberIn } from './source';

const INTRODUCTION = `Past a limit, Midwatch refuses at once and names it, unless the last column says otherwise. The range of a
key is [with that key](files.md), and a limit that is part of a rule, such as the number of retries, is with that rule.`;

export function limitsPage(): string[] {
  const groups = nodesNear('LIMITS =', ts.isVariableDeclaration).filter(({ name }) => /LIMITS$/.test(name.getText()));
  const isGeneral = ({ name }: ts.VariableDeclaration): number => Number(name.getText() === 'LIMITS');
  const titleOf = (group: ts.VariableDeclaration): string => commentOn(group).replace(/\..*/, '');
  groups.sort((a, b) => isGeneral(b) - isGeneral(a) || titleOf(a).localeCompare(titleOf(b), 'en'));
  return [
    '# Limits',
    INTRODUCTION,
    ...groups.flatMap((group) => [`## ${titleOf(group)}`, table(['what', 'at most', 'past it'], rowsOf(group))]),
  ];
}

function rowsOf({ initializer }: ts.VariableDeclaration): string[][] {
  const { properties } = (initializer as ts.AsExpression).expression as ts.ObjectLiteralExpression;
  return properties.filter(ts.isPropertyAssignment).map((limit) => {
    const [what, past] = commentOn(limit).split(' Past it: ');
    const cell = (text?: string): string => prose(text).replace(/\.$/, '');
    return [cell(what), amount(limit.name.getText(), numberIn(limit.initializer)), cell(past)];
  });
}

/** A limit's name holds its unit. */
function amount(name: string, value: number): string {
  if (/bytes/i.test(name)) return size(value);
  if (/Chars$/.test(name)) return `${counted(value)} characters`;
  if (/seconds$/i.test(name)) return duration(value * 1000);
  return /Ms$/.test(name) ? duration(value) : counted(value);
}
