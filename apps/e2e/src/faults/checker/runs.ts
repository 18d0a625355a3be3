import type { Evidence } from '../evidence';
import { admissions, countBy, eventsOf, groupBy, type Findings } from './events';

/** Each answered trigger, event and ping, and each link of a chain, has exactly one run. */
export function* triggers(evidence: Evidence): Findings {
  yield* requests(evidence);
  yield* consequences(evidence);
  const runsOf = countBy(evidence.pingBodies, (body) => body);
  for (const { key, answered } of evidence.pings) {
    if (runsOf(key) > 1 || (answered && runsOf(key) === 0)) yield `${key} has ${runsOf(key)} runs`;
  }
  const [sent, recorded] = [evidence.pings.length, evidence.pingBodies.length];
  if (recorded > sent) yield `${sent} pings made ${recorded} runs`;
}

function* requests({ log, triggers, unknownRuns }: Evidence): Findings {
  const manual = admissions(log).filter(({ data }) => data.trigger === 'manual');
  const records = countBy(manual, ({ data }) => data.run_id);
  for (const { key, run_ids } of triggers) {
    const ids = [...new Set(run_ids)];
    if (ids.length > 1) yield `${key} was answered with different runs: ${ids.join(', ')}`;
    for (const id of ids)
      if (records(id) !== 1) yield `${key} was answered with ${id}, which is logged ${records(id)} times`;
  }
  const answered = new Set(triggers.flatMap(({ run_ids }) => run_ids));
  for (const { data } of manual) if (!answered.has(data.run_id)) yield `${data.run_id} is the answer to no trigger`;
  for (const id of unknownRuns) yield `${id} could not be read after its trigger was answered`;
}

function* consequences({ log, orders }: Evidence): Findings {
  const placed = log.filter(({ type }) => type === 'order.placed');
  const logged = countBy(placed, ({ data }) => data.key);
  for (const key of orders) if (logged(key) !== 1) yield `${key} was published, and is logged ${logged(key)} times`;

  const parents = eventsOf(log, 'runner.completed').filter(({ subject }) => subject === 'line');
  const due = new Set([
    ...placed.map(({ position }) => `listener for event ${position}`),
    ...parents.map(({ position, data }) => `${data.status === 'succeeded' ? 'heir' : 'mourner'} for event ${position}`),
  ]);
  const started = eventsOf(log, 'run.queued')
    .filter(({ data }) => data.trigger === 'event' || data.trigger === 'chain')
    .map(({ data }) => `${data.runner} for event ${data.event_position}`);
  const runsOf = countBy(started, (cause) => cause);
  for (const cause of due) if (runsOf(cause) !== 1) yield `there are ${runsOf(cause)} runs of ${cause}`;
  for (const cause of started) if (!due.has(cause)) yield `nothing called for the run of ${cause}`;
}

/** Each run ends once, and the API says of it what the log does. */
export function* endings({ log, runs }: Evidence): Findings {
  const ends = eventsOf(log, 'runner.completed', 'run.skipped', 'run.refused', 'run.cancelled');
  const endsOf = groupBy(ends, ({ data }) => data.run_id);
  const shown = new Map(runs.map(({ run_id, status }) => [run_id, status]));
  for (const { data } of admissions(log)) {
    const { run_id, runner } = data;
    const [end, ...more] = endsOf.get(run_id) ?? [];
    if (!end) {
      yield `${run_id} of ${runner} has not ended`;
      continue;
    }
    if (more.length > 0) yield `${run_id} of ${runner} ended ${more.length + 1} times`;
    const status = end.type === 'runner.completed' ? end.data.status : end.type.slice('run.'.length);
    if (shown.get(run_id) !== status) yield `${run_id} is ${status} in the log, and ${shown.get(run_id)} in the API`;
  }
}
