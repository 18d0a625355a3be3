import type { ByPerson } from './events';
import type { DependencyKind } from './runs';

export type Layer = 'liveness' | 'readiness' | 'productivity';

export interface CheckResult {
  layer: Layer;
  /** Which check of its layer: `heartbeat`, `start`, `checker`, `state_store`, `kill_switch`, `reconcile`, a dependency's name, or `produced`. */
  name: string;
  passed: boolean;
  /** What was expected beside what was seen. */
  detail: string;
  dependency?: DependencyKind;
  credential?: string;
  /** The attempt's run, for a check of its heartbeat. */
  run_id?: string;
}

export interface CheckReport {
  runner: string;
  /** That of `midwatch check`: 0, or the lowest of 2 to 6 that applies. */
  exit_code: number;
  results: CheckResult[];
}

export interface CheckEvents {
  /** A layer failed at a check. It has all of that layer's failures. */
  'check.failed': { runner: string; layer: Layer; failures: CheckResult[] };
  /** A layer that was failing passes, or has stopped applying. */
  'check.passed': { runner: string; layer: Layer };
  /** A person asked for a check now. */
  'check.requested': ByPerson & { check_id: string; runner: string; pool: string };
  /** The results of that check. */
  'check.answered': CheckReport & { check_id: string };
  /** No checker was at work for this long. Recorded only while some runner's productivity is checked. */
  'checks.interrupted': { from: string; until: string };
  /** The reconciler's two counts. With drift, `runner.frozen` follows. */
  'runner.reconciled': { runner: string; source: number; destination: number };
  /** A credential has 14 days left. Once for each credential and date. */
  'credential.expiring': {
    runner: string;
    credential: string;
    expires: string;
    owner: string | null;
    rotate: string | null;
  };
}
