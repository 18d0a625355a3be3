import type { Evidence } from '../evidence';
import { countBy, eventsOf, groupBy, type Findings } from './events';

const STAGES: Record<string, number> = { writer: 2, drafter: 1 };

/** No output or key is applied twice. An accepted one is applied, or is shown as uncertain, and no other is. */
export function* outputs({ log, writes, approvals }: Evidence): Findings {
  const kept = eventsOf(log, 'work_item.created', 'insight.created');
  const applied = [
    ...writes.map(({ id, body }) => ({ id, key: `webhook ${body.key}` })),
    ...kept.map(({ data }) => ({ id: data.output_id, key: `${data.target} ${data.key}` })),
  ];
  for (const [key, { length }] of groupBy(applied, ({ key }) => key)) {
    if (length > 1) yield `${key} was applied ${length} times`;
  }

  const staged = eventsOf(log, 'output.staged').map(({ data }) => data);
  const successes = eventsOf(log, 'runner.completed').filter(({ data }) => data.status === 'succeeded');
  const stagedBy = countBy(staged, ({ run_id }) => run_id);
  for (const { run_id, runner } of successes.map(({ data }) => data)) {
    if (stagedBy(run_id) < (STAGES[runner] ?? 0)) yield `${run_id} succeeded, and an output of it is not logged`;
  }

  const succeeded = new Set(successes.map(({ data }) => data.run_id));
  const accepted = staged
    .filter(({ status, output_id }) => status === 'applying' || approvals.includes(output_id))
    .filter(({ run_id }) => succeeded.has(run_id))
    .map(({ output_id }) => output_id);
  const times = countBy(applied, ({ id }) => id);
  const uncertain = eventsOf(log, 'output.failed').flatMap(({ data }) =>
    data.status === 'uncertain' ? data.output_id : [],
  );
  for (const id of accepted)
    if (times(id) === 0 && !uncertain.includes(id)) yield `${id} was accepted, and not applied`;
  for (const { id } of applied) if (!accepted.includes(id)) yield `${id} was applied, and not accepted`;

  const intents = countBy(eventsOf(log, 'output.attempted'), ({ data }) => data.output_id);
  const sent = countBy(eventsOf(log, 'output.sent'), ({ data }) => data.output_id);
  for (const { id } of writes) {
    if (intents(id) === 0) yield `${id} was sent with no intent in the log`;
    if (sent(id) === 0 && !uncertain.includes(id)) yield `${id} arrived, and is logged as neither sent nor uncertain`;
  }
}
