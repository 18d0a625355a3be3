import type { Check } from './check-types';
import type { ByPerson } from './events';
import type { ProbeAttempt } from './probes';

export type MonitorState = 'healthy' | 'degraded' | 'failing' | 'unknown';

export type SlotVerdict = 'passing' | 'degraded' | 'failing' | 'undecided';

export const LOCAL_PROBER = 'local';
export const LOCAL_NETWORK = 'owner-network';

/** Monitors. */
export const MONITOR_LIMITS = {
  /** Intervals in a monitor's `window`. */
  openSlots: 2000,
  /** Replaced revisions of one monitor that still take attempts. Past it: the oldest takes no more. */
  olderRevisions: 8,
  /** Attempts in one `attempts.recorded`. Past it: a batch becomes several events. */
  attemptsPerEvent: 500,
  /** Probes that wait for a manual check, in the whole installation. Past it: 429. */
  waitingChecks: 500,
  /** A prober's poll. Past it: 413. */
  pollBytes: 4096,
  /** One prober's requests in a minute, at one ingest replica. Past it: 429. */
  requestsPerMinute: 12_000,
  /** All the bodies that one ingest replica holds at a time. Past it: 503. */
  bytesInFlight: 64 * 1024 * 1024,
} as const;

export interface ProbeDefinition {
  /** A prober's id, or `local`. */
  prober: string;
  canary_url?: string;
}

/** A monitor's file once it is checked: defaults filled, names folded and durations in seconds. */
export interface MonitorDefinition extends Check {
  monitor: string;
  title?: string;
  owner?: string;
  interval: number;
  timeout: number;
  retries: number;
  confirm: number;
  recover: number;
  window: number;
  production: boolean;
  /** Set only when `production` is false. */
  quorum?: number;
  public: boolean;
  blind_after: number;
  probes: Record<string, ProbeDefinition>;
  depends_on?: string[];
  first?: string;
  alerts: { page?: string; log?: string };
}

/** A probe as a revision freezes it. */
export interface FrozenProbe {
  probe: string;
  prober: string;
  network: string;
  canary_url: string | null;
  /** The canary came from the external check URL. */
  canary_filled: boolean;
}

export interface OfMonitor {
  monitor: string;
}

/** A value for each attempt of a batch, or one value that holds for them all. */
export type NumberColumn = number | null | (number | null)[];

/** One prober's accepted attempts, by column. The event's time is their arrival. A column of nulls is left out. */
export interface AttemptBatch {
  prober_id: string;
  monitor: string[];
  /** `probe` and `error` are indexes into this. */
  texts: string[];
  revision: NumberColumn;
  slot: NumberColumn;
  probe: NumberColumn;
  number: NumberColumn;
  /** 1 or 0, as is `canary_passed`. */
  passed: NumberColumn;
  canary_passed?: NumberColumn;
  duration_ms: NumberColumn;
  dns_ms?: NumberColumn;
  connect_ms?: NumberColumn;
  tls_ms?: NumberColumn;
  first_byte_ms?: NumberColumn;
  status?: NumberColumn;
  cert_days?: NumberColumn;
  error?: NumberColumn;
}

export interface MonitorEvents {
  /** Accepted attempts of one prober, stored by column. Its time is their arrival. */
  'attempts.recorded': AttemptBatch;
  /** A monitor was made or changed, as a new revision. */
  'monitor.saved': ByPerson &
    OfMonitor & {
      revision: number;
      definition: MonitorDefinition;
      file: string | null;
      probes: FrozenProbe[];
      first_slot_at: string;
    };
  /** A monitor was removed. */
  'monitor.removed': ByPerson & OfMonitor;
  /** Its checks are stopped. */
  'monitor.paused': ByPerson & OfMonitor;
  /** Its checks go on. */
  'monitor.resumed': ByPerson & OfMonitor;
  /** Its state changed. */
  'monitor.state_changed': OfMonitor & {
    state: MonitorState;
    previous: MonitorState;
    /** It names the failed probes, the failed canaries or the silent probers. */
    reason: string;
    /** When it became so. A window may have closed before anything was there to see it. */
    since: string;
    /** It is unknown through no fault of its own: it was saved or paused, or Midwatch itself was down. */
    excused?: true;
  };
  /**
   * An outage is confirmed, by `slot`. `outage` counts from 1. With `over`, it had ended when it was discovered, and
   * `outage.resolved` follows at once. Another outage of the monitor may be open meanwhile.
   */
  'outage.opened': OfMonitor & { outage: number; slot: number; started_at: string; symptom: string; over?: true };
  /** That outage has ended. */
  'outage.resolved': OfMonitor & { outage: number; ended_at: string };
  /** A production monitor has been unknown or degraded for `blind_after`. */
  'monitor.blinded': OfMonitor & { symptom: string };
  /** It is no longer blind, or it was paused or removed. */
  'monitor.sighted': OfMonitor;
  /** Midwatch's own downtime does not count towards `blind_after`, which now ends at `until`. */
  'monitor.excused': OfMonitor & { until: string };
  /** A person asked its probes for a check now. */
  'monitor.check_requested': ByPerson &
    OfMonitor & { check_id: string; until: string; probes: { probe: string; prober: string }[] };
  /** One probe's answer to a manual check. It moves no streak. */
  'monitor.checked': OfMonitor & { check_id: string; prober_id: string; attempt: ProbeAttempt };

  /** A prober was added. Its key is in no event. */
  'prober.created': ByPerson & { prober_id: string; network_label: string };
  /** A prober made its first signed contact. */
  'prober.enrolled': { prober_id: string };
  /** Its key no longer works. */
  'prober.revoked': ByPerson & { prober_id: string };
}
