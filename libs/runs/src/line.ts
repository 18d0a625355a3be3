import { LIMITS, type NewEvent, type Read } from '#libs/contracts';
import { runStream, type OpenRun } from './run';
import type { Line } from './runner';

/** The run that a new one would wait behind. One that is still absent was admitted by the decision under way. */
export function lastInLine(read: Read, { last }: Line): string | undefined {
  return last === null || read(runStream, last).phase === 'ended' ? undefined : last;
}

/** Whether `count` more runs may join. At least the limit always may, and never twice as many. */
export function hasRoomFor(read: Read, { mark, sinceMark }: Line, count: number): boolean {
  return mark === null || sinceMark + count < LIMITS.waitingRunsPerRunner || read(runStream, mark).phase !== 'waiting';
}

/** When the run whose turn it is ends, gives the turn to the next in line. */
export function passTurn(read: Read, { next: run_id, phase }: OpenRun): NewEvent[] {
  if (run_id === undefined || phase === 'waiting') return [];
  const next = read(runStream, run_id);
  if (next.phase !== 'waiting') return [];
  const { runner, pool, lane, traceparent } = next;
  return [{ type: 'run.released', subject: runner, traceparent, data: { run_id, runner, pool, lane } }];
}
