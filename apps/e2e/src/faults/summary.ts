import { eventsOf, groupBy } from './checker/events';
import type { Evidence } from './evidence';

/** As in `3 cut, 2 kill`. */
export function tally(names: string[]): string {
  return [...groupBy(names.toSorted(), (name) => name)].map(([name, { length }]) => `${length} ${name}`).join(', ');
}

/** How much there was to check, and how much of it the faults hit. */
export function workDone({ log, runs, bills, writes, notices }: Evidence): string {
  const lost = eventsOf(log, 'runner.completed', 'run.requeued').filter(({ data }) => data.status === 'lost');
  const pages = notices.filter(({ body }) => body.kind === 'page');
  return [
    `${log.length} events`,
    `${runs.length} runs`,
    `${lost.length} lost attempts`,
    `${bills.length} model calls`,
    `${writes.length} outside writes`,
    `${new Set(pages.map(({ id }) => id)).size} pages`,
  ].join(', ');
}
