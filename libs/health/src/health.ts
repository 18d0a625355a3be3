import {
  NO_IDS,
  type CheckResult,
  type Fact,
  type Layer,
  type NewEvent,
  type Read,
  type StreamKind,
} from '#libs/contracts';
import { isStopped, runbookStream } from '#libs/runs';
import { isWatched } from './roster';

const WARNINGS_KEPT = 200;
const TYPES = new Set(['check.failed', 'check.passed', 'runner.reconciled', 'credential.expiring']);

/** What the checks last found of a runner. One that has always passed has no such stream. */
export interface Health {
  failing: Partial<Record<Layer, { at: string; failures: CheckResult[] }>>;
  reconciled_at: string | null;
  /** The credentials that it was warned of, each with its date. */
  warned: string[];
}

function evolve(health: Health, event: Fact): Health {
  switch (event.type) {
    case 'check.failed': {
      const { layer, failures } = event.data;
      return { ...health, failing: { ...health.failing, [layer]: { at: event.time, failures } } };
    }
    case 'check.passed':
      return { ...health, failing: { ...health.failing, [event.data.layer]: undefined } };
    case 'runner.reconciled':
      return { ...health, reconciled_at: event.time };
    case 'credential.expiring': {
      const warned = [...health.warned, warningKey(event.data.credential, event.data.expires)];
      return { ...health, warned: warned.slice(-WARNINGS_KEPT) };
    }
    default:
      return health;
  }
}

export const healthStream: StreamKind<Health> = {
  name: 'health',
  initial: { failing: {}, reconciled_at: null, warned: [] },
  idsOf: (event) => (TYPES.has(event.type) ? [event.subject] : NO_IDS),
  evolve,
  // A failing runner is due until it passes, so it is found even once nothing else would have it checked.
  dueAt: ({ failing }) => Object.values(failing).find(Boolean)?.at ?? null,
};

export function warningKey(credential: string, expires: string): string {
  return `${expires} ${credential}`;
}

export function isFailing({ failing }: Health, layer: Layer, name: string): boolean {
  return failing[layer]?.failures.some((failure) => failure.name === name) ?? false;
}

interface RecordCheck {
  runner: string;
  layer: Layer;
  /** The one check that these results speak for, in a layer whose others are made elsewhere. Default: all. */
  only?: string;
  results: CheckResult[];
  /** The definition that was checked. Results for an older one are dropped. */
  revision?: number;
  /** When the check began. It says nothing against a failure that was recorded after that. */
  began: number;
  /** The same failures are recorded again only after this long, so that replicas do not double them. */
  repeatAfterMs: number;
}

export function recordCheck(read: Read, command: RecordCheck, now: Date): NewEvent[] {
  const { runner, layer, only, results, revision, began, repeatAfterMs } = command;
  const runbook = read(runbookStream, runner);
  if (revision !== undefined && (runbook?.revision !== revision || runbook.removed)) return [];
  const before = read(healthStream, runner).failing[layer];
  // Nothing is expected of a stopped runner, but for the runs that it has already.
  const applies = only === 'heartbeat' || only === 'start' || !isStopped(read, runner);
  const found = applies ? results.filter(({ passed }) => !passed) : [];
  const others = before?.failures.filter(({ name }) => only !== undefined && name !== only) ?? [];
  const failures = [...others, ...found];

  if (before) {
    const at = Date.parse(before.at);
    const isSame = namesOf(before.failures) === namesOf(failures);
    if (at > began && failures.length < before.failures.length) return [];
    if (isSame && (found.length === 0 || now.getTime() - at < repeatAfterMs)) return [];
  }
  if (failures.length > 0) return [{ type: 'check.failed', subject: runner, data: { runner, layer, failures } }];
  return before ? [{ type: 'check.passed', subject: runner, data: { runner, layer } }] : [];
}

/** Clears the failures of a runner that is removed, or no longer asks to be checked. */
export function retireChecks(read: Read, runner: string, now: Date): NewEvent[] {
  const runbook = read(runbookStream, runner);
  if (runbook && !runbook.removed && isWatched(runbook.definition)) return [];
  const nothing = { runner, results: [], began: now.getTime(), repeatAfterMs: 0 };
  return [
    ...recordCheck(read, { ...nothing, layer: 'liveness', only: 'heartbeat' }, now),
    ...recordCheck(read, { ...nothing, layer: 'readiness' }, now),
    ...recordCheck(read, { ...nothing, layer: 'productivity' }, now),
  ];
}

function namesOf(results: CheckResult[]): string {
  return JSON.stringify(results.map(({ name }) => name).sort());
}
