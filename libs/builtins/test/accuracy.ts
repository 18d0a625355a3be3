import { duplicatesIn } from '../src/dedupe/analyse';
import { findRecurring, readPayments } from '../src/recurring-charges/analyse';
import { groupBy } from '../src/words';
import { generateStatement } from './statement';
import { generateTexts } from './texts';

interface Accuracy {
  /** How many there really are. */
  actual: number;
  precision: number;
  recall: number;
}

/** A find is right when it has a true series' period, and each holds over half of the other's charges. */
export function recurringAccuracy(firstSeed: number, statements: number): Record<string, Accuracy> {
  const [actual, found, right]: [string[], string[], string[]] = [[], [], []];
  for (let seed = firstSeed; seed < firstSeed + statements; seed++) {
    const lines = generateStatement(seed);
    const truths = groupBy(
      lines.flatMap(({ truth }) => truth ?? []),
      ({ series }) => series,
    );
    for (const [first] of truths.values()) actual.push(first?.period ?? '');
    const value = lines.map(({ date, vendor, amount }) => ({ date, vendor, amount }));
    for (const { period, charges } of findRecurring(readPayments({ value }, {}).payments)) {
      found.push(period.name);
      const own = charges
        .flatMap(({ index }) => lines[index]?.truth ?? [])
        .filter((truth) => truth.period === period.name);
      const isRight = [...groupBy(own, ({ series }) => series)].some(
        ([series, { length }]) => length > Math.max(charges.length, truths.get(series)?.length ?? 0) / 2,
      );
      if (isRight) right.push(period.name);
    }
  }
  const accuracyOf = (name: string): Accuracy => {
    const count = (names: string[]): number => names.filter((each) => name === 'all' || each === name).length;
    return { actual: count(actual), precision: count(right) / count(found), recall: count(right) / count(actual) };
  };
  return Object.fromEntries(
    ['all', 'weekly', 'monthly', 'quarterly', 'yearly'].map((name) => [name, accuracyOf(name)]),
  );
}

/** Over pairs of items, with the default settings. */
export function dedupeAccuracy(seed: number, count: number): Accuracy & { comparisons: number; seconds: number } {
  const entries = generateTexts(seed, count);
  const started = performance.now();
  const { clusters, comparisons } = duplicatesIn(
    entries.map(({ text }) => text),
    { threshold: 0.7, same_numbers: true },
  );
  const seconds = (performance.now() - started) / 1000;
  const pairs = (groups: Iterable<unknown[]>): number =>
    [...groups].reduce((sum, { length }) => sum + (length * (length - 1)) / 2, 0);
  const actual = pairs(groupBy(entries, ({ origin }) => origin).values());
  const right = pairs(clusters.flatMap((members) => [...groupBy(members, (index) => entries[index]?.origin).values()]));
  return { actual, precision: right / pairs(clusters), recall: right / actual, comparisons, seconds };
}
