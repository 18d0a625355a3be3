import { useEffect, useRef, useSyncExternalStore, type ReactElement } from 'react';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { placeLabels, tickLabel } from './chart-labels';
import { dayAndTime } from './format';

const HEIGHT = 150;
/** A second line is also thinner, since dashes on a jagged one are only noise. */
const WIDTHS = [1.75, 0.6];
const DARK = matchMedia('(prefers-color-scheme: dark)');

export interface ChartProps {
  title: string;
  /** Milliseconds, oldest first. */
  times: number[];
  /** One or two. A null is a gap. */
  series: { name: string; values: (number | null)[] }[];
  format: (value: number) => string;
  /** Moments that get an upright line, such as a change of prompt. */
  marks?: { at: number; text: string }[];
}

function onThemeChange(listener: () => void): () => void {
  DARK.addEventListener('change', listener);
  return () => DARK.removeEventListener('change', listener);
}

/** Lines over time. Keep the props stable, since each change draws it anew. */
export function Chart({ title, times, series, format, marks }: ChartProps): ReactElement {
  const place = useRef<HTMLDivElement>(null);
  const isDark = useSyncExternalStore(onThemeChange, () => DARK.matches);
  useEffect(() => {
    const element = place.current as HTMLDivElement;
    const options = optionsFor({ title, times, series, format, marks }, element);
    const plot = new uPlot(options, [times, ...series.map(({ values }) => values)], element);
    const resizing = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      plot.destroy();
    };
  }, [title, times, series, format, marks, isDark]);

  const values = series[0]?.values.filter((value) => value !== null) ?? [];
  const range =
    values.length > 0 &&
    `from ${format(Math.min(...values))} to ${format(Math.max(...values))}, last ${format(values.at(-1) ?? 0)}`;
  return (
    <figure className="chart">
      <figcaption>{title}</figcaption>
      <div ref={place} role="img" aria-label={`${title}: ${range || 'no values'}`} />
    </figure>
  );
}

function optionsFor({ times, series, format, marks = [] }: ChartProps, element: HTMLElement): uPlot.Options {
  const style = getComputedStyle(element);
  const colour = (name: string): string => style.getPropertyValue(`--${name}`);
  const axis = { stroke: colour('faint'), font: `11px ${style.fontFamily}`, ticks: { show: false } };
  const drawMarks = (plot: uPlot): void => {
    const { ctx, bbox } = plot;
    ctx.save();
    Object.assign(ctx, {
      fillStyle: colour('warn'),
      textAlign: 'left',
      textBaseline: 'top',
      font: `${11 * devicePixelRatio}px ${style.fontFamily}`,
    });
    const labels = marks.map(({ at, text }) => ({
      text,
      x: plot.valToPos(at, 'x', true),
      width: ctx.measureText(` ${text} `).width,
    }));
    const starts = placeLabels(labels, bbox.left);
    for (const [index, { text, x }] of labels.entries()) {
      const start = starts[index];
      ctx.fillRect(x, bbox.top, devicePixelRatio, bbox.height);
      if (start !== undefined) ctx.fillText(` ${text}`, start, 2 * devicePixelRatio);
    }
    ctx.restore();
  };
  return {
    width: element.clientWidth,
    height: HEIGHT,
    ms: 1,
    cursor: { y: false, drag: { x: false } },
    scales: { y: { range: (_, least, most) => [0, most > 0 ? most * 1.15 : 1] } },
    axes: [
      {
        ...axis,
        grid: { show: false },
        size: 28,
        space: 70,
        values: (_, ticks, _axis, _space, stepMs) => ticks.map((time) => tickLabel(time, stepMs)),
      },
      {
        ...axis,
        grid: { stroke: colour('line'), width: 1 },
        size: 58,
        space: 32,
        values: (_, ticks) => ticks.map(format),
      },
    ],
    series: [
      { label: 'At', value: legend(times, dayAndTime) },
      ...series.map(({ name, values }, index): uPlot.Series => ({
        label: name,
        stroke: colour(index === 0 ? 'accent' : 'faint'),
        width: WIDTHS[index],
        value: legend(values, format),
      })),
    ],
    hooks: { draw: [drawMarks] },
  };
}

/** The value under the pointer, or else the newest. */
function legend(values: (number | null)[], format: ChartProps['format']): uPlot.Series.Value {
  return (_plot, _value, _series, index) => {
    const value = values.at(index ?? -1) ?? null;
    return value === null ? '–' : format(value);
  };
}
