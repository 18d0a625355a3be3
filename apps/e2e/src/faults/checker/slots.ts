import type { CloudEvent } from '#libs/contracts';
import type { Evidence } from '../evidence';
import { SCHEDULED } from '../runbooks';
import { admissions, countBy, eventsOf, type Findings } from './events';

const EVERY_MS = 1000;

/** Each slot of a schedule that was not paused has exactly one run or one recorded skip, and no other has any. */
export function* slots({ log, healedAt }: Evidence): Findings {
  for (const runner of SCHEDULED) {
    const own = log.filter(({ subject }) => subject === runner);
    const due = new Set(unpausedSlots(own));
    const taken = admissions(own).flatMap((event) => {
      const slot = Date.parse(event.data.slot ?? '');
      const until = event.type === 'run.skipped' ? event.data.until : undefined;
      return until === undefined ? [slot] : slotsBetween(slot - 1, Date.parse(until) - 1);
    });
    const records = countBy(taken, (slot) => slot);
    const name = (slot: number): string => `the slot of ${runner} at ${new Date(slot).toJSON()}`;
    for (const slot of due) if (records(slot) !== 1) yield `${name(slot)} has ${records(slot)} records`;
    for (const slot of taken) if (!due.has(slot)) yield `${name(slot)} was taken during a pause`;

    // A pause records what a dead scheduler left as skipped, so the above alone would not show one.
    const isRecent = eventsOf(own, 'runner.completed').some(({ data }) => data.slot !== null && data.slot > healedAt);
    if (!isRecent) yield `${runner} ran no slot after the faults`;
  }
  for (const { subject, data } of eventsOf(log, 'run.skipped')) {
    if (subject === 'tick' && !data.reason.includes('paused'))
      yield `tick catches up, yet skipped ${data.slot}: ${data.reason}`;
  }
}

function* unpausedSlots(own: CloudEvent[]): Generator<number> {
  let since: number | undefined;
  for (const { type, time } of eventsOf(own, 'runner.saved', 'runner.resumed', 'runner.paused')) {
    if (type !== 'runner.paused') since ??= Date.parse(time);
    else if (since !== undefined) {
      yield* slotsBetween(since, Date.parse(time));
      since = undefined;
    }
  }
  if (since !== undefined) yield* slotsBetween(since, Date.parse(own.at(-1)?.time ?? ''));
}

function slotsBetween(after: number, through: number): number[] {
  const first = Math.floor(after / EVERY_MS) + 1;
  return Array.from({ length: Math.floor(through / EVERY_MS) - first + 1 }, (_, index) => (first + index) * EVERY_MS);
}
