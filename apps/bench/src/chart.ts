import type { Outcome } from './report';

const [WIDTH, ROW, TOP, LABELS_END, GOAL_AT, DOUBLING] = [760, 24, 34, 350, 550, 75];
const MOST_DOUBLINGS = 2;

/** Each labelled goal as a bar: to the right of the line it is met. The scale is in doublings. */
export function chart(outcomes: Outcome[]): string {
  const shown = outcomes.filter(({ label }) => label !== undefined);
  const height = TOP + shown.length * ROW + 8;
  const text = (x: number, y: number, anchor: string, words: string): string =>
    `<text x="${x.toFixed(0)}" y="${y}" text-anchor="${anchor}">${words}</text>`;
  const ticks = ['4× short', '2× short', 'goal', '2× past', '4× past'].map((words, index) => {
    const x = GOAL_AT + (index - MOST_DOUBLINGS) * DOUBLING;
    const line = `<path d="M${x} ${TOP - 8}V${height - 6}" stroke="${x === GOAL_AT ? '#333' : '#ddd'}"/>`;
    return line + text(x, TOP - 16, 'middle', words);
  });
  const bars = shown.map(({ label = '', ratio, margin = 1 }, index) => {
    const y = TOP + index * ROW;
    const length = Math.max(-MOST_DOUBLINGS, Math.min(Math.log2(margin), MOST_DOUBLINGS)) * DOUBLING;
    const bar = `<path d="M${GOAL_AT} ${y + 8}h${length.toFixed(0)}" stroke="${margin >= 1 ? '#1a7f5a' : '#c2570c'}" stroke-width="14"/>`;
    const figure = text(
      GOAL_AT + length + (length < 0 ? -5 : 5),
      y + 12,
      length < 0 ? 'end' : 'start',
      `${ratio.toPrecision(ratio < 10 ? 2 : 3)}×`,
    );
    return text(LABELS_END, y + 12, 'end', label) + bar + figure;
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="12">`,
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    ...ticks,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
