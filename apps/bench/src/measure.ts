import type { Midwatch } from './midwatch';

export interface Comparison {
  ours: string;
  theirs: string;
  /** The ratio to reach. Absent: it is only reported. */
  goal?: number;
  /** Its name in the chart. Absent: it is not drawn. */
  label?: string;
}

export interface Measure {
  name: string;
  title: string;
  lowerIsBetter?: boolean;
  /** It takes minutes, so it has one round unless more are asked for. */
  isLong?: boolean;
  /** Each gives one round's figure. */
  contenders: Record<string, (midwatch: Midwatch) => Promise<number>>;
  comparisons: Comparison[];
}

/** Contenders that each report one figure of the same run. The first of them starts it, once in each round. */
export function figuresOf<Result>(
  run: () => Promise<Result>,
  figures: Record<string, (result: Result) => number>,
): Measure['contenders'] {
  let result: Result;
  return Object.fromEntries(
    Object.entries(figures).map(([name, figure], index) => [
      name,
      async (): Promise<number> => figure((result = index === 0 ? await run() : result)),
    ]),
  );
}

export type GrowthFigure<Result> = [name: string, figure: (result: Result, size: number) => number, goal?: number];

/** Takes the same figures at the usual size and at ten times it. */
export function tenfold<Result>(
  usual: number,
  run: (size: number) => Promise<Result>,
  figures: GrowthFigure<Result>[],
): Pick<Measure, 'contenders' | 'comparisons' | 'lowerIsBetter'> {
  const at = (size: number, name: string): string => `${size.toLocaleString('en')}: ${name}`;
  const contendersAt = (size: number): Measure['contenders'] =>
    figuresOf(
      () => run(size),
      Object.fromEntries(figures.map(([name, figure]) => [at(size, name), (result: Result) => figure(result, size)])),
    );
  return {
    lowerIsBetter: true,
    contenders: { ...contendersAt(usual * 10), ...contendersAt(usual) },
    comparisons: figures.map(([name, , goal]) => ({ ours: at(usual * 10, name), theirs: at(usual, name), goal })),
  };
}
