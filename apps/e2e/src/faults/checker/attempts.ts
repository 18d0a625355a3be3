import type { Evidence, JournalLine } from '../evidence';
import { countBy, eventsOf, groupBy, type Findings } from './events';

const nameOf = ({ run_id, attempt }: { run_id: string; attempt: number }): string => `attempt ${attempt} of ${run_id}`;

/** By the jobs' own journal, each attempt ran at most once, only if it was logged, and never beside another of its run. */
export function* attempts({ log, journal }: Evidence): Findings {
  const logged = countBy(eventsOf(log, 'run.started'), ({ data }) => nameOf(data));
  const steps = countBy(journal, (line) => `${nameOf(line)} ${line.step}`);
  for (const name of new Set(journal.map(nameOf))) {
    if (logged(name) !== 1) yield `${name} ran, and its start is logged ${logged(name)} times`;
    if (steps(`${name} began`) > 1) yield `${name} ran ${steps(`${name} began`)} times`;
  }

  const definitions = new Map(eventsOf(log, 'runner.saved').map(({ data }) => [data.runner, data.definition]));
  for (const { data } of eventsOf(log, 'runner.completed')) {
    const { entrypoint, retry_lost } = definitions.get(data.runner) ?? {};
    if (data.attempt > 1 && !retry_lost) yield `${data.run_id} was run again, which ${data.runner} does not allow`;
    if (entrypoint && data.status === 'succeeded' && steps(`${nameOf(data)} finished`) === 0) {
      yield `${nameOf(data)} is logged as a success, and its job did not finish`;
    }
  }

  // The runs of `line` take turns, so none of their attempts may meet.
  for (const lines of groupBy(journal, ({ runner, run_id }) => (runner === 'line' ? runner : run_id)).values()) {
    yield* new Set(overlaps(lines));
  }
}

function* overlaps(lines: JournalLine[]): Findings {
  let newest = '';
  for (const line of lines) {
    if (line.step === 'began') newest = nameOf(line);
    else if (nameOf(line) !== newest) yield `${nameOf(line)} was still at work after ${newest} began`;
  }
}
