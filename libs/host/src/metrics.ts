import { setTimeout as delay } from 'node:timers/promises';
import type { Fact, RunnerDefinition } from '#libs/contracts';
import { readDeadQueue } from '#libs/dead-letters';
import { earliestTimer, lagsOf, type Database, type EventLog } from '#libs/event-log';
import { monitorStream } from '#libs/monitors';
import { runStream, runnerStream, spendReport } from '#libs/runs';

const ANSWER_WITHIN_MS = 5000;
/** Anyone may ask for the totals, so however many do, the database is asked no more often than this. */
const TOTALS_FRESH_MS = 1000;

const MONITOR_STATES = ['healthy', 'degraded', 'failing', 'unknown', 'paused'];
const PERIODS = { day: 'today', month: 'month' } as const;

// From the snapshots, which are right even while the projector is stuck. "0" is the character after "/".
const MONITORS = `
  select substr(name, length($1) + 2) as monitor, case status when 'paused' then status else state end as state
  from streams, json_to_record(snapshot::json) as standing (status text, state text)
  where name > $1 || '/' and name < $1 || '0' and status <> 'absent'`;

type Sample = [labels: Record<string, string>, value: number];
/** A name that ends in `_total` is a counter's, and any other a gauge's. */
type Family = [name: string, help: string, samples: Sample[] | number];

interface Scrape {
  contentType: string;
  text: string;
}

/** Prometheus metrics, gathered when they are asked for, so that they cost an idle process nothing. */
export class Metrics {
  private readonly slots = { count: 0, delayMs: 0 };
  private totals: Promise<Family[] | undefined> | undefined;

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
  ) {}

  /** Counts the slots whose runs these events queued. */
  countSlots(events: Fact[]): void {
    for (const event of events) {
      if (event.type !== 'run.queued' || event.data.slot === null) continue;
      this.slots.count += 1;
      this.slots.delayMs += Math.max(0, Date.parse(event.time) - Date.parse(event.data.slot));
    }
  }

  /** For anyone: it names no runner and no monitor. */
  async scrape(): Promise<Scrape> {
    return render(await this.unnamed());
  }

  /** For a caller who may read: the same, and series for each monitor and for each of these runners. */
  async scrapeWithNames(runners: RunnerDefinition[]): Promise<Scrape> {
    return render((await Promise.all([this.unnamed(), this.named(runners)])).flat());
  }

  private async unnamed(): Promise<Family[]> {
    this.totals ??= this.gatherTotals()
      .catch(() => undefined)
      .finally(() => setTimeout(() => (this.totals = undefined), TOTALS_FRESH_MS).unref());
    const totals = await Promise.race([this.totals, delay(ANSWER_WITHIN_MS, undefined, { ref: false })]);
    return [
      ['process_resident_memory_bytes', 'Resident memory of this process.', process.memoryUsage.rss()],
      ['midwatch_slots_total', 'Slots whose runs this process has queued.', this.slots.count],
      ['midwatch_slot_delay_seconds_total', 'How late they were queued, summed.', this.slots.delayMs / 1000],
      ['midwatch_database_up', 'Whether PostgreSQL answered this scrape.', totals ? 1 : 0],
      ...(totals ?? []),
    ];
  }

  private async gatherTotals(): Promise<Family[]> {
    const { database } = this;
    const now = new Date();
    const [{ head, lags }, slotAt, readyAt, [dead, spend], counts] = await Promise.all([
      lagsOf(database),
      earliestTimer(database, runnerStream),
      earliestTimer(database, runStream),
      this.log.query((read) => [readDeadQueue(read), spendReport(read, [], now)] as const),
      database.query<{ state: string; count: number }>(
        `select state, count(*)::integer from (${MONITORS}) monitors group by state`,
        [monitorStream.name],
      ),
    ]);
    const secondsSince = (time: number): number => Math.max(0, now.getTime() - time) / 1000;
    const byPeriod = (field: 'spent_usd' | 'reserved_usd' | 'limit_usd'): Sample[] =>
      Object.entries(PERIODS).flatMap(([period, key]): Sample[] => {
        const value = spend[key][field];
        return value === null ? [] : [[{ period }, value]];
      });
    return [
      ['midwatch_log_position', 'The position of the newest event.', head],
      [
        'midwatch_consumer_lag_events',
        'Events that a service has yet to handle.',
        Object.entries(lags).map(([service, events]) => [{ service }, events]),
      ],
      ['midwatch_schedule_delay_seconds', 'How overdue the oldest slot is that is not taken.', secondsSince(slotAt)],
      ['midwatch_run_wait_seconds', 'How long the oldest ready run has waited for an executor.', secondsSince(readyAt)],
      ['midwatch_dead_letters', 'Open dead letters.', dead.depth],
      ['midwatch_spend_dollars', 'Spent in this UTC day or month.', byPeriod('spent_usd')],
      ['midwatch_reserved_dollars', 'Reserved for model calls under way.', byPeriod('reserved_usd')],
      ['midwatch_budget_dollars', "The installation's budget, where one is set.", byPeriod('limit_usd')],
      [
        'midwatch_monitors',
        'Monitors in each state.',
        MONITOR_STATES.map((state) => [{ state }, counts.find((row) => row.state === state)?.count ?? 0]),
      ],
    ];
  }

  private async named(definitions: RunnerDefinition[]): Promise<Family[]> {
    const [monitors, [{ shares }, { runners }]] = await Promise.all([
      this.database.query<{ monitor: string; state: string }>(MONITORS, [monitorStream.name]),
      this.log.query((read) => [readDeadQueue(read), spendReport(read, definitions, new Date())] as const),
    ]);
    return [
      ['midwatch_monitor_state', "Always 1, with a monitor's state as a label.", monitors.map((row) => [row, 1])],
      [
        'midwatch_runner_spend_dollars',
        "Spent in this day or month of the runner's time zone.",
        runners.flatMap((spend) =>
          Object.entries(PERIODS).map(([period, key]): Sample => [
            { runner: spend.runner, period },
            spend[key].spent_usd,
          ]),
        ),
      ],
      [
        'midwatch_subject_dead_letters',
        'Open dead letters of each subject that has any.',
        shares.map(([subject, count]) => [{ subject }, count]),
      ],
    ];
  }
}

async function render(families: Family[]): Promise<Scrape> {
  const { Counter, Gauge, Registry } = await import('prom-client');
  const registry = new Registry();
  for (const [name, help, given] of families) {
    const samples: Sample[] = typeof given === 'number' ? [[{}, given]] : given;
    if (!samples[0]) continue;
    const options = { name, help, labelNames: Object.keys(samples[0][0]), registers: [registry] };
    const metric = name.endsWith('_total') ? new Counter(options) : new Gauge(options);
    for (const [labels, value] of samples) metric.inc(labels, value);
  }
  return { contentType: registry.contentType, text: await registry.metrics() };
}
