import { NO_IDS, type Fact, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { runStream } from './run';

function idsOf(event: Fact): readonly string[] {
  if (event.type === 'run.deferred' || event.type === 'run.delay_ended') return [event.data.run_id];
  return event.type === 'run.requeued' && event.data.until !== undefined ? [event.data.run_id] : NO_IDS;
}

/** When a run that waits for a retry or a recheck is ready again. The run's own timer is for ready runs. */
export const delayStream: StreamKind<string | null> = {
  name: 'delay',
  initial: null,
  idsOf,
  evolve: (_, { data }) => ('until' in data ? (data.until ?? null) : null),
  dueAt: (until) => until,
};

export function endDelay(read: Read, run_id: string, now: Date): NewEvent[] {
  const until = read(delayStream, run_id);
  const run = read(runStream, run_id);
  if (until === null || Date.parse(until) > now.getTime() || run.phase === 'absent') return [];
  const { runner } = run;
  const ended: NewEvent = { type: 'run.delay_ended', subject: runner, data: { run_id, runner } };
  // It may have been cancelled meanwhile.
  if (run.phase !== 'delayed') return [ended];
  const { pool, lane, traceparent } = run;
  return [
    { ...ended, traceparent },
    { type: 'run.released', subject: runner, traceparent, data: { run_id, runner, pool, lane } },
  ];
}
