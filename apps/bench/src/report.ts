import type { Comparison, Measure } from './measure';
import { median } from './timing';

/** Each contender's figure in each round. */
export type Figures = Record<string, number[]>;

export interface Outcome extends Comparison {
  ratio: number;
  /** How many times better than its goal. Under 1, the goal is missed. */
  margin?: number;
}

const shown = (figure: number): string => figure.toLocaleString('en', { maximumSignificantDigits: 3 });

export function outcomesOf({ comparisons, lowerIsBetter }: Measure, figures: Figures): Outcome[] {
  return comparisons.map((comparison) => {
    const { ours, theirs, goal } = comparison;
    const ratio = median(figures[ours] ?? []) / median(figures[theirs] ?? []);
    return { ...comparison, ratio, margin: goal && (lowerIsBetter ? goal / ratio : ratio / goal) };
  });
}

/** A measure's result, as Markdown. */
export function report(measure: Measure, figures: Figures): string {
  const cell = (contender: string): string => {
    const rounds = figures[contender] ?? [];
    const range = rounds.length > 1 ? ` (${shown(Math.min(...rounds))} to ${shown(Math.max(...rounds))})` : '';
    return `${contender}: ${shown(median(rounds))}${range}`;
  };
  const bound = measure.lowerIsBetter ? 'at most ' : '';
  const rows = outcomesOf(measure, figures).map(({ ours, theirs, goal, ratio, margin }) => {
    const verdict = margin === undefined ? 'none' : `${bound}${goal}×: ${margin >= 1 ? 'met' : 'missed'}`;
    return `| ${cell(ours)} | ${cell(theirs)} | ${ratio.toFixed(2)}× | ${verdict} |`;
  });
  const head = ['', `### ${measure.title}`, '', '| Midwatch | peer | ratio | goal |', '| --- | --- | --- | --- |'];
  return [...head, ...rows].join('\n');
}
