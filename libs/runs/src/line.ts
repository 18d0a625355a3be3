import type { NewEvent, Read } from '#libs/contracts';
import { runStream, type OpenRun } from './run';
import { runnerStream, type Line } from './runner';

/** The runs that wait in a line, in order. Cancelled ones are still linked, and are passed over. */
export function* waitingRuns(read: Read, line: Line): Generator<[id: string, run: OpenRun]> {
  let left = line.waiting;
  for (let id = line.first ?? undefined; id !== undefined && left > 0;) {
    const run = read(runStream, id);
    if (run.phase === 'waiting') {
      left -= 1;
      yield [id, run];
    }
    id = run.next;
  }
}

/** When a run ends, gives its turn to the next in line. */
export function passTurn(read: Read, endedId: string, ended: OpenRun): NewEvent[] {
  if (!ended.takes_turn) return [];
  const { line } = read(runnerStream, ended.runner);
  if (line.holder !== endedId) return [];
  const [first] = waitingRuns(read, line);
  if (!first) return [];
  const [run_id, { runner, pool, lane, next = null, traceparent }] = first;
  return [{ type: 'run.released', subject: runner, traceparent, data: { run_id, runner, pool, lane, next } }];
}
