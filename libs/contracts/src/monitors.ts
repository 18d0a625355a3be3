import type { ByPerson } from './events';
import type { Check } from './probes';

export type MonitorState = 'healthy' | 'degraded' | 'failing' | 'unknown';

export const LOCAL_PROBER = 'local';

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

export interface MonitorEvents {
  'monitor.saved': ByPerson &
    OfMonitor & {
      revision: number;
      definition: MonitorDefinition;
      file: string | null;
      probes: FrozenProbe[];
      first_slot_at: string;
    };
  'monitor.removed': ByPerson & OfMonitor;
  'monitor.paused': ByPerson & OfMonitor;
  'monitor.resumed': ByPerson & OfMonitor;
  /** `reason` names the failed probes, the failed canaries or the silent probers. */
  'monitor.state_changed': OfMonitor & { state: MonitorState; previous: MonitorState; reason: string };
  /** `outage` counts from 1. With `over`, it had ended when it was discovered, and `outage.resolved` follows at once. */
  'outage.opened': OfMonitor & { outage: number; started_at: string; symptom: string; over?: true };
  'outage.resolved': OfMonitor & { outage: number; ended_at: string };
  /** A production monitor has been unknown or degraded for `blind_after`. */
  'monitor.blinded': OfMonitor & { symptom: string };
  /** It is no longer so, or it was paused or removed. */
  'monitor.sighted': OfMonitor;

  'prober.created': ByPerson & { prober_id: string; network_label: string };
  'prober.enrolled': { prober_id: string };
  'prober.revoked': ByPerson & { prober_id: string };
}

export interface ProberRequest {
  /** @pattern ^[A-Za-z0-9][A-Za-z0-9 _.-]{0,62}$ */
  network_label: string;
}

export interface Prober {
  prober_id: string;
  network_label: string;
  status: 'created' | 'enrolled' | 'revoked';
  created_at: string;
  last_contact_at: string | null;
}

export interface NewProber extends Prober {
  /** Shown this once. */
  key: string;
}

export interface Monitor {
  name: string;
  title: string | null;
  state: MonitorState;
  paused: boolean;
  revision: number;
  file: string | null;
  definition: MonitorDefinition;
  probes: FrozenProbe[];
}
