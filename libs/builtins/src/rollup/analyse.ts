import { derivedId } from '#libs/contracts';
import { MOST_FINDINGS } from '../analysis';
import { Failure } from '../failure';
import type { Outcome } from '../job';
import { needField, readTable, textOf, valueAt, type Data, type Wanted } from '../reading';
import { readNumbers } from '../reading/numbers';
import { counted, groupBy } from '../words';
import type { RollupSettings } from './keys';

const named = (setting: string, name: string): Wanted => ({ setting, names: [name] });
/** Twelve digits hide the error of binary fractions, which would otherwise depend on the order of the rows. */
const rounded = (value: number): number => Number(Number(value.toPrecision(12)).toFixed(6));

export function analyse(data: Data, settings: RollupSettings): Outcome {
  const { weights, weight_by, aggregate, decimal } = settings;
  const grouping = settings.group_by.map((name) => named('group_by', name));
  const table = readTable(data, settings.from, [
    ...grouping,
    ...Object.keys(weights).map((name) => named('weights', name)),
  ]);
  const { items, notes } = table;
  const column = (wanted: Wanted): number[] => {
    const numbers = readNumbers(table, needField(items, wanted), decimal);
    const empty = numbers.filter((number) => !number).length;
    if (empty > 0) notes.push(`${wanted.names[0]} is empty in ${counted(empty, 'item')}, and counts as 0 there.`);
    if (new Set(numbers.map((number) => number?.currency).filter(Boolean)).size > 1)
      notes.push(`${wanted.names[0]} has more than one currency, and none was converted.`);
    return numbers.map((number) => number?.value ?? 0);
  };
  const parts = Object.entries(weights).map(([name, weight]) => ({
    name,
    weight,
    values: column(named('weights', name)),
  }));
  const counts = weight_by === undefined ? undefined : column(named('weight_by', weight_by));
  const negative = counts?.findIndex((count) => count < 0) ?? -1;
  if (negative >= 0)
    throw new Failure(`In ${table.nameOf(negative)}, ${weight_by} is negative. A weight must be 0 or more.`);

  const fields = grouping.map((wanted) => needField(items, wanted));
  const labelsOf = (index = 0): string[] =>
    fields.map((field) => textOf(valueAt(items[index], field)).replace(/\s+/g, ' '));
  const groups = [...groupBy(items.keys(), (index) => JSON.stringify(labelsOf(index)).normalize().toLowerCase())].map(
    ([id, members]) => {
      const sum = (values?: number[]): number =>
        members.reduce((total, index) => total + (values?.[index] ?? 1) * (counts?.[index] ?? 1), 0);
      const divisor = aggregate === 'mean' ? sum() || 1 : 1;
      const shares = parts.map(({ name, weight, values }) => ({ name, weight, value: sum(values) / divisor }));
      const score =
        shares.length === 0 ? sum() / divisor : shares.reduce((total, { weight, value }) => total + weight * value, 0);
      return { id, members, shares, score: rounded(score) };
    },
  );
  groups.sort((a, b) => b.score - a.score || (a.id < b.id ? -1 : 1));

  const produced = Math.min(groups.length, settings.top ?? Infinity);
  const findings = groups.slice(0, Math.min(produced, MOST_FINDINGS)).map(({ id, members, shares, score }, rank) => ({
    key: derivedId('rollup', id, score, members.length),
    title: `${labelsOf(members[0])
      .map((label) => label || '(empty)')
      .join(' / ')}: ${score}`,
    body: [
      `Rank ${rank + 1} of ${groups.length}, by the ${aggregate} of ${counted(members.length, 'item')}.`,
      ...shares.map(({ name, weight, value }) => `- ${name}: ${rounded(value)} × ${weight}`),
    ].join('\n'),
  }));
  const highest = findings[0] ? `; the highest is ${findings[0].title}` : '';
  return {
    summary: `${counted(groups.length, 'group')} in ${counted(items.length, 'item')}${highest}`,
    produced,
    findings,
    notes,
  };
}
