import type { Measure } from './measures';
import { median } from './timing';

/** Each contender's figure in each round. */
export type Figures = Record<string, number[]>;

const shown = (figure: number): string => figure.toLocaleString('en', { maximumSignificantDigits: 3 });

/** A measure's result, as Markdown. */
export function report({ title, comparisons, lowerIsBetter }: Measure, figures: Figures): string {
  const cell = (contender: string): string => {
    const rounds = figures[contender] ?? [];
    return `${contender}: ${shown(median(rounds))} (${shown(Math.min(...rounds))} to ${shown(Math.max(...rounds))})`;
  };
  const rows = comparisons.map(({ ours, theirs, goal }) => {
    const ratio = median(figures[ours] ?? []) / median(figures[theirs] ?? []);
    const met = goal !== undefined && (lowerIsBetter ? ratio <= goal : ratio >= goal);
    const verdict =
      goal === undefined ? 'none' : `${lowerIsBetter ? 'at most ' : ''}${goal}×: ${met ? 'met' : 'missed'}`;
    return `| ${cell(ours)} | ${cell(theirs)} | ${ratio.toFixed(2)}× | ${verdict} |`;
  });
  return ['', `### ${title}`, '', '| Midwatch | peer | ratio | goal |', '| --- | --- | --- | --- |', ...rows].join(
    '\n',
  );
}
