import type { AttemptVerdict, Decide, EventType, LoggedEvent, MonitorDefinition, ProbeAttempt } from '#libs/contracts';
import { downtimeStream } from '#libs/pings';
import { Scenario } from '#libs/testing';
import {
  MONITOR_STREAMS,
  applyMonitors,
  createProber,
  monitorFileStream,
  monitorStream,
  passTime,
  receiveAttempts,
  type MonitorFile,
  type MonitorStanding,
} from '../src';

export const CANARY = 'https://canary.test/';
export const NAME = 'ledger';

type Row = [slot: number, probe: string, number: number, passed: boolean, canary?: boolean | null];
type Probes = Record<string, { network: string; canary: boolean }>;

export function monitorOf(keys: Partial<MonitorDefinition> = {}): MonitorDefinition {
  return {
    monitor: NAME,
    http: { url: 'https://ledger.test/' },
    interval: 30,
    timeout: 10,
    retries: 0,
    confirm: 2,
    recover: 2,
    window: 70,
    production: true,
    public: false,
    blind_after: 900,
    probes: { home: { prober: 'local' } },
    alerts: {},
    ...keys,
  };
}

/** One monitor in a log in memory. Each of its probes has a prober with the probe's name. */
export class World extends Scenario {
  private saved: MonitorFile | undefined;

  constructor() {
    super([...MONITOR_STREAMS, downtimeStream], Date.parse('2027-03-01T12:00:00Z'));
  }

  static with(probes: Probes, keys: Partial<MonitorDefinition> = {}): World {
    const world = new World();
    const defined: MonitorDefinition['probes'] = {};
    for (const [probe, { network, canary }] of Object.entries(probes)) {
      world.when(createProber, { prober_id: probe, network_label: network, by: 'owner' });
      defined[probe] = canary ? { prober: probe, canary_url: CANARY } : { prober: probe };
    }
    world.save(monitorOf({ probes: defined, ...keys }));
    return world;
  }

  override when<Command>(decide: Decide<Command>, command: Command): LoggedEvent[] {
    const events = super.when(decide, command);
    this.saved = undefined;
    return events;
  }

  get file(): MonitorFile {
    return (this.saved ??= this.read(monitorFileStream, NAME) as MonitorFile);
  }

  get standing(): MonitorStanding {
    return this.read(monitorStream, NAME);
  }

  get due(): number {
    return Date.parse(monitorStream.dueAt?.(this.standing) ?? '');
  }

  save(definition: MonitorDefinition, externalCheckUrl = CANARY): LoggedEvent[] {
    return this.when(applyMonitors, { monitors: [{ definition, file: null }], remove: [], externalCheckUrl, by: 'o' });
  }

  startOf(slot: number): number {
    return Date.parse(this.file.first_slot_at) + slot * this.file.definition.interval * 1000;
  }

  /** Moves the clock on, acting on each timer on the way, as the ingest service does. */
  runTo(time: number): void {
    while (this.due <= time) {
      this.now = Math.max(this.now, this.due);
      if (this.when(passTime, { monitor: NAME }).length === 0) throw new Error('A timer came due, and did nothing.');
    }
    this.now = Math.max(this.now, time);
  }

  attempt([slot, probe, number, passed, canary_passed]: Row): ProbeAttempt {
    return { monitor: NAME, revision: this.file.revision, slot, probe, number, passed, canary_passed, duration_ms: 5 };
  }

  hand(prober: string, attempts: ProbeAttempt[]): AttemptVerdict[] {
    const { events, results } = receiveAttempts(this.read, { prober, attempts }, new Date(this.now));
    this.given(...events);
    return results;
  }

  report(...rows: Row[]): AttemptVerdict[] {
    return rows.flatMap((row) => this.hand(row[1], [this.attempt(row)]));
  }

  /** Every probe reports at the start of each slot: `P` passes, `F` fails, `X` fails with its canary, `-` is silent. */
  play(from: number, slots: string): void {
    [...slots].forEach((kind, index) => {
      this.runTo(this.startOf(from + index));
      if (kind === '-') return;
      this.report(...this.file.probes.map(({ probe }): Row => [from + index, probe, 1, kind === 'P', kind === 'F']));
    });
  }

  logged<Type extends EventType>(type: Type): LoggedEvent<Type>['data'][] {
    return (this.history.filter((event) => event.type === type) as LoggedEvent<Type>[]).map(({ data }) => data);
  }
}
