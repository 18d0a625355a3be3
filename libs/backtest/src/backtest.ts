import type { BacktestResult, EventType, LoggedEvent } from '#libs/contracts';
import { CAUSES, type Surroundings } from '#libs/incidents';
import { Comparison } from './comparison';
import { editsOf, type Edits } from './edits';
import { CONCLUSIONS } from './ingest';
import { Simulation } from './simulation';
import { SURVEYED, Survey } from './survey';

const TIMERS_IN_ONE_GO = 200;

/** What leaves a state behind that a later page depends on. */
const LASTING: readonly EventType[] = [
  ...CONCLUSIONS,
  'settings.saved',
  'downtime.noticed',
  'budget.spent',
  'check.failed',
  'check.passed',
  'runner.saved',
  'runner.removed',
  'runner.paused',
  'runner.resumed',
  'runner.killed',
  'runner.kill_lifted',
  'runner.revived',
  'runner.frozen',
  'runner.unfrozen',
  'runner.silenced',
  'monitor.saved',
  'monitor.removed',
  'monitor.paused',
  'monitor.resumed',
  'monitor.silenced',
  'incident.opened',
  'incident.repeated',
  'incident.paged',
  'incident.widened',
  'incident.announced',
  'incident.acknowledged',
  'incident.snoozed',
  'incident.resolved',
  'incident.cleared',
  'incident.recheck_planned',
  'incident.rechecked',
];

/** The events that meet any of these. */
export interface Selection {
  types: readonly EventType[];
  /** These types only from this time on. */
  recent: { types: readonly EventType[]; from: number };
  /** The completions of these runners. */
  runners: string[];
}

export interface History {
  /** The log in order, a page at a time. A quick look `ahead` may come before the real reading. */
  read(selection: Selection, pass: 'ahead' | 'real'): AsyncIterable<LoggedEvent[]> | Iterable<LoggedEvent[]>;
  /** Lets the process do its other work. It throws to end the backtest. */
  pause(): Promise<void>;
}

/** Times are in milliseconds since the epoch. */
interface Period {
  since: number;
  until: number;
}

/**
 * Simulates the period twice, without and with the edits, and compares the pages. The real pages are not compared,
 * since a slow alerter would then look like an effect of the edits.
 */
export async function backtest(
  history: History,
  edits: Edits,
  { since: asked, until }: Period,
  surroundings: Surroundings,
): Promise<BacktestResult> {
  const survey = new Survey(edits, asked);
  const ahead = { types: SURVEYED, recent: { types: [], from: asked }, runners: [] };
  if (survey.isNeeded)
    for await (const page of history.read(ahead, 'ahead')) for (const event of page) survey.see(event);

  const start = Math.max(asked - survey.leadMs, survey.expiredUntil);
  const since = Math.min(start + survey.leadMs, until);
  const comparison = new Comparison(since, until);
  const recorded = new RecordedPages(since);
  const both = [
    new Simulation(editsOf([]), survey, surroundings, comparison.witness('before')),
    new Simulation(edits, survey, surroundings, comparison.witness('after')),
  ];
  let now: number | undefined;
  const runTo = async (time: number): Promise<void> => {
    for (const simulation of both) {
      if (now === undefined) simulation.start(start);
      while (!simulation.runTo(time, TIMERS_IN_ONE_GO)) await history.pause();
    }
    now = time;
  };

  const types: EventType[] = survey.monitors.size > 0 ? [...CAUSES, 'attempts.recorded'] : [...CAUSES];
  const selection = { types: LASTING, recent: { types, from: start }, runners: [...survey.runners.keys()] };
  for await (const page of history.read(selection, 'real')) {
    for (const event of page) {
      const time = Date.parse(event.time);
      recorded.see(event, time);
      if (event.imported || (now === undefined && time < start)) {
        for (const simulation of both) simulation.remember(event);
        continue;
      }
      if (time !== now) await runTo(time);
      for (const simulation of both) simulation.meet(event);
    }
    comparison.settle((subject, name) => both.some((simulation) => simulation.hasOpen(subject, name)));
  }
  await runTo(Math.max(until, now ?? 0));
  for (const simulation of both) simulation.end();

  return {
    ...comparison.end(),
    unjudged: edits.unjudged,
    since: new Date(since).toISOString(),
    until: new Date(until).toISOString(),
    pages: { recorded: recorded.count, ...comparison.counts },
  };
}

/** Counts the incidents that really paged, as a check on the simulation. */
class RecordedPages {
  count = 0;
  private readonly paging = new Set<string>();

  constructor(private readonly since: number) {}

  see({ type, data, imported }: LoggedEvent, time: number): void {
    if (type !== 'incident.announced' || data.paging.round === 0) return;
    const { incident_id } = data.incident;
    if (!this.paging.has(incident_id) && time >= this.since && !imported) this.count += 1;
    if (data.paging.closed) this.paging.delete(incident_id);
    else this.paging.add(incident_id);
  }
}
