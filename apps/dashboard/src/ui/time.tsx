import { useSyncExternalStore, type ReactElement } from 'react';
import { dayAndTime, duration, inFull } from './format';

const WEEK_SECONDS = 7 * 86_400;
const listeners = new Set<() => void>();
let now = Date.now();

setInterval(() => {
  now = Date.now();
  for (const listener of listeners) listener();
}, 1000);

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Something that follows from the clock. The component renders again only when that changes. */
export function useClock<Shown extends string | number | boolean>(show: (now: number) => Shown): Shown {
  return useSyncExternalStore(subscribe, () => show(now));
}

function relative(time: string, now: number): string {
  const seconds = Math.round((Date.parse(time) - now) / 1000);
  if (Math.abs(seconds) > WEEK_SECONDS) return dayAndTime(time);
  if (Math.abs(seconds) < 2) return 'now';
  return seconds > 0 ? `in ${duration(seconds, 1)}` : `${duration(-seconds, 1)} ago`;
}

/** "5m ago" or "in 2h". With `exact`, the local day and time. */
export function Time({ at, exact }: { at: string; exact?: boolean }): ReactElement {
  const text = useClock((now) => (exact ? dayAndTime(at) : relative(at, now)));
  return (
    <time dateTime={at} title={inFull(at)}>
      {text}
    </time>
  );
}
