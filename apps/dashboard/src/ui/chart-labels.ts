const DAY_MS = 86_400_000;
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });
const MINUTE = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit' });
const SECOND = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });

/** A tick of a time axis, in the reader's own format. Midnight is named by its day. */
export function tickLabel(time: number, stepMs: number): string {
  const isMidnight = new Date(time).setHours(0, 0, 0, 0) === time;
  if (stepMs >= DAY_MS || isMidnight) return DAY.format(time);
  return (stepMs < 60_000 ? SECOND : MINUTE).format(time);
}

/**
 * Where each label starts, so that it ends at its mark and stays right of `left`. The marks are in order, and a label
 * that would touch a later one gets no place.
 */
export function placeLabels(labels: { x: number; width: number }[], left: number): (number | undefined)[] {
  let taken = Infinity;
  return labels
    .toReversed()
    .map(({ x, width }) => {
      const start = Math.max(x - width, left);
      return start + width <= taken ? (taken = start) : undefined;
    })
    .reverse();
}
