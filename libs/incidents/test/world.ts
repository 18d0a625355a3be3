import type { LoggedEvent, NewEvent, RunnerDefinition, Settings, StreamKind } from '#libs/contracts';
import { MONITOR_STREAMS } from '#libs/monitors';
import { RUN_STREAMS, applyDefinitions } from '#libs/runs';
import { Scenario, definitionOf } from '#libs/testing';
import * as alerts from '../src';

export const HOUR = 3_600_000;
export const OWNER = 'ops@example.org';
const NOON = '2027-03-01T12:00:05Z';
const WEBHOOK = { type: 'webhook', url: '${URL}', secret: '${SECRET}' } as const;
const CHANNELS: Settings['channels'] = {
  ...Object.fromEntries(['phone', 'log', 'ada', 'ben', 'cy'].map((name) => [name, WEBHOOK])),
  duty: { type: 'pagerduty', routing_key: '${KEY}' },
  chat: { type: 'slack', url: '${URL}' },
  mailbox: { type: 'email', to: 'team@example.org' },
};

export function routed(alerts: Partial<RunnerDefinition['alerts']>): Partial<RunnerDefinition> {
  return { alerts: { page_within: 3 * 3600, stopped_after: 3, page: 'phone', log: 'log', ...alerts } };
}

/** A log in memory with an alerter on it, which stops short of calling channels. */
export class World extends Scenario {
  readonly surroundings = { gatewayUrl: 'http://127.0.0.1', hasMail: false, repeatMs: HOUR, groupMs: 5000 };
  private readonly incidents = new Set<string>();
  private readonly batches = new Set<string>();
  private readonly rechecks = new Set<string>();
  private handled = 0;
  private reported = 0;

  constructor(runners: Record<string, Partial<RunnerDefinition>> = { sync: {} }, more: Settings = {}, start = NOON) {
    super([...RUN_STREAMS, ...MONITOR_STREAMS, ...alerts.INCIDENT_STREAMS], Date.parse(start));
    this.when(applyDefinitions, {
      settings: { owner_email: OWNER, channels: CHANNELS, ...more },
      runners: Object.entries(runners).map(([name, keys]) => ({
        definition: definitionOf(name, { ...routed({}), ...keys }),
        file: null,
      })),
      remove: [],
      by: 'ada',
    });
  }

  /** Appends events about a subject in one commit, and gives the notices that follow at once. */
  happen(subject: string, ...events: [type: string, data: object][]): string[] {
    this.now += 1;
    for (const [type, data] of events) {
      const run = type === 'runner.completed' || type === 'run.refused' ? { run_id: `run_${this.history.length}` } : {};
      this.given({ type, subject, data: { runner: subject, ...run, ...data } } as NewEvent);
    }
    return this.pass(0);
  }

  /** Lets time pass, and gives each new notice as its kind and where it goes. */
  pass(ms: number): string[] {
    const end = this.now + ms;
    for (;;) {
      while (this.handled < this.history.length) this.handle(this.history[this.handled++] as LoggedEvent);
      const next = Math.min(
        ...this.timers(alerts.incidentStream, this.incidents),
        ...this.timers(alerts.batchStream, this.batches),
        ...this.timers(alerts.troubleStream, this.rechecks),
      );
      if (next > end) break;
      this.now = Math.max(next, this.now);
      if (this.tick().length === 0) break;
    }
    this.now = end;
    const news = this.history.slice(this.reported);
    this.reported = this.history.length;
    return news.flatMap((event) => {
      if (event.type === 'notice.captured') return `${event.data.kind} outbox`;
      return event.type === 'notice.queued' ? `${event.data.kind} ${event.data.channel ?? 'owner'}` : [];
    });
  }

  handle(event: LoggedEvent): LoggedEvent[] {
    const { surroundings } = this;
    const isAmong = (types: readonly string[]): boolean => types.includes(event.type);
    if (event.type === 'incident.opened') this.incidents.add(event.data.incident.incident_id);
    if (event.type === 'notice.batched') this.batches.add(event.data.batch_id);
    if (event.type === 'incident.recheck_planned') this.rechecks.add(event.subject);
    if (event.type === 'incident.resolved' || event.type === 'incident.announced') {
      const { incident_id, paged, affected } = event.data.incident;
      if (event.type === 'incident.announced' && (paged || !affected)) return [];
      return [
        ...this.when(alerts.reconsiderMuted, { incident_id, cause: event.position }),
        ...(event.type === 'incident.resolved' ? this.when(alerts.recheckResolved, event) : []),
      ];
    }
    if (event.type === 'monitor.paused') return this.when(alerts.judgePause, event);
    if (event.type === 'monitor.state_changed') return this.when(alerts.announceState, { event, surroundings });
    if (event.type === 'runner.silenced' || event.type === 'monitor.silenced') return this.tick();
    if (isAmong(alerts.CAUSES)) return this.when(alerts.judge, event as alerts.Cause);
    return isAmong(alerts.REMARKS)
      ? this.when(alerts.announceRemark, { event: event as alerts.Remark, surroundings })
      : [];
  }

  private tick(): LoggedEvent[] {
    const { surroundings } = this;
    return [
      ...[...this.rechecks].flatMap((monitor) => this.when(alerts.recheckMonitor, monitor)),
      ...[...this.incidents].flatMap((incident_id) =>
        this.when(alerts.announceIncident, { incident_id, lastGood: undefined, surroundings }),
      ),
      ...[...this.batches].flatMap((batch_id) => this.when(alerts.sendBatch, { batch_id, surroundings })),
    ];
  }

  private timers<State>(kind: StreamKind<State>, ids: Set<string>): number[] {
    return [...ids].flatMap((id) => kind.dueAt?.(this.read(kind, id)) ?? []).map((time) => Date.parse(time));
  }
}

type Happening = [type: string, data: object];

export const failed = (failure_class: string, more: object = {}): Happening => [
  'runner.completed',
  { status: 'failed', failure_class, error: 'it broke', trigger: 'cron', slot: NOON, ...more },
];
export const refused = (precondition: string, more: object = {}): Happening => [
  'run.refused',
  { precondition, reason: 'it may not start', trigger: 'cron', slot: NOON, ...more },
];
export const unhealthy = (layer: string, dependency?: string): Happening => [
  'check.failed',
  { layer, failures: [{ layer, name: 'probe', passed: false, detail: 'no answer', dependency }] },
];
export const SUCCEEDED: Happening = ['runner.completed', { status: 'succeeded', failure_class: null, slot: null }];
export const FROZEN: Happening = ['runner.frozen', { symptom: 'drift', run_id: null }];
export const UNFROZEN: Happening = ['runner.unfrozen', { by: 'ada' }];
export const KILLED: Happening = ['runner.killed', { by: 'ada', source: 'command', reason: 'killed by ada' }];
export const REVIVED: Happening = ['runner.revived', { by: 'ada' }];
export const SPENT: Happening = ['budget.spent', { run_id: 'run_0', scope: 'day', spent_usd: 1.5, limit_usd: 1 }];
