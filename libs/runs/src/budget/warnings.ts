import { NO_IDS, type NewEvent, type OfRun, type Read, type StreamKind } from '#libs/contracts';
import { dayIn } from './spend';

const MOST_A_DAY = 10;

interface Warned {
  day: string;
  warnings: string[];
}

/** What the meter has said of a runner today, in UTC. */
export const meterWarningStream: StreamKind<Warned> = {
  name: 'meter_warnings',
  initial: { day: '', warnings: [] },
  idsOf: (event) => (event.type === 'meter.warned' ? [event.subject] : NO_IDS),
  evolve(before, event) {
    if (event.type !== 'meter.warned') return before;
    const day = event.time.slice(0, 10);
    return { day, warnings: [...(day === before.day ? before.warnings : []), event.data.warning] };
  },
};

/** Each run's output has its own warnings. A person is told of each once a day. */
export function warnOfMeter(read: Read, data: OfRun & { warning: string }, now: Date): NewEvent[] {
  const { day, warnings } = read(meterWarningStream, data.runner);
  const isSaid = day === dayIn('UTC', now) && (warnings.includes(data.warning) || warnings.length >= MOST_A_DAY);
  return isSaid ? [] : [{ type: 'meter.warned', subject: data.runner, data }];
}
