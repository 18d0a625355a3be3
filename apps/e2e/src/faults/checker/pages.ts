import type { Evidence } from '../evidence';
import { countBy, eventsOf, groupBy, type Findings } from './events';

const MOST_REPEATS = 3;

/** Each page that was due arrived. Only a page arrives twice, and only after a try whose outcome was uncertain. */
export function* pages(evidence: Evidence): Findings {
  yield* duePages(evidence);
  yield* deliveries(evidence);
}

function* duePages({ log, journal, notices, downed }: Evidence): Findings {
  const pages = notices.flatMap(({ id, body }) =>
    body.kind === 'page' && body.incident ? { id, ...body.incident } : [],
  );
  const reported = countBy(journal, ({ run_id, attempt, step }) => `${run_id} ${attempt} ${step}`);
  // An executor that dies can take a report with it that it had not stored yet. One that wakes hands it in late.
  const alarms = eventsOf(log, 'runner.completed', 'attempt.outlived').filter(
    ({ data }) =>
      data.failure_class === 'state' ||
      (data.status !== 'lost' && reported(`${data.run_id} ${data.attempt} reported`) > 0),
  );
  const spent = eventsOf(log, 'budget.spent', 'budget.refused');
  const due = new Set([...alarms.map(({ subject }) => `${subject} state`), ...downed.map((name) => `${name} monitor`)]);
  const byCause = groupBy(pages, (page) => `${page.subject} ${page.class}`);
  for (const cause of due) {
    const count = new Set(byCause.get(cause)?.map(({ id }) => id)).size;
    if (count !== 1) yield `${cause} was due one page, and got ${count}`;
  }
  for (const cause of byCause.keys())
    if (/ (state|monitor)$/.test(cause) && !due.has(cause)) yield `${cause} paged for nothing`;
  // The next run can resolve a budget's incident while its page waits for another try, and then only that is told.
  const told = notices.flatMap(({ body: { kind, incident } }) =>
    incident && (kind === 'page' || (kind === 'resolved' && incident.class === 'budget')) ? incident.subject : [],
  );
  if (spent.length > 0 && !spent.some(({ subject }) => told.includes(subject))) {
    yield 'a budget was spent, and nobody was paged';
  }
  for (const [incident, own] of groupBy(pages, ({ incident_id }) => incident_id)) {
    if (new Set(own.map(({ id }) => id)).size > 1) yield `${incident} paged under more than one id`;
  }
}

function* deliveries({ log, notices }: Evidence): Findings {
  const arrivals = countBy(notices, ({ id }) => id);
  const intents = countBy(eventsOf(log, 'notice.attempted'), ({ data }) => data.notice_id);
  const tries = groupBy(eventsOf(log, 'notice.settled'), ({ data }) => data.notice_id);
  const dropped = countBy(eventsOf(log, 'notice.dropped'), ({ data }) => data.notice_id);
  for (const id of new Set(notices.map(({ id }) => id))) {
    if (arrivals(id) > intents(id)) yield `${id} arrived ${arrivals(id)} times, for ${intents(id)} intents in the log`;
  }

  for (const { notice_id: id, kind, channel } of eventsOf(log, 'notice.queued').map(({ data }) => data)) {
    if (channel === null) continue;
    const own = (tries.get(id) ?? []).map(({ data }) => data);
    const uncertain = own.filter(({ outcome }) => outcome === 'uncertain').length;
    const most = kind === 'page' ? 1 + Math.min(uncertain, MOST_REPEATS) : 1;
    if (arrivals(id) > most)
      yield `the ${kind} ${id} arrived ${arrivals(id)} times, after ${uncertain} uncertain tries`;
    // A page whose incident is resolved first is dropped.
    if (dropped(id) > 0) continue;
    if (own.at(-1)?.retry_at !== null) yield `the ${kind} ${id} is still on its way`;
    else if (arrivals(id) === 0 && (kind === 'page' || uncertain === 0)) yield `the ${kind} ${id} never arrived`;
  }
}
