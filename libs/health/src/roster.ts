import {
  INSTALLATION,
  NO_IDS,
  type NewEvent,
  type Read,
  type RunnerDefinition,
  type StreamKind,
} from '#libs/contracts';

const GAPS_KEPT = 50;
const DEFAULT_EVERY = 300;
const TYPES = new Set(['runner.saved', 'runner.removed', 'runner.resumed', 'check.requested', 'checks.interrupted']);

/** A stretch in which no checker was at work. */
export interface Gap {
  from: string;
  until: string;
}

/** The one stream that an idle checker polls. */
export interface Roster {
  /** Changes whenever a runner is saved, resumed or removed. */
  runbooks: string;
  /** The newest check that a person asked for. */
  request: string;
  gaps: Gap[];
}

export const rosterStream: StreamKind<Roster> = {
  name: 'roster',
  initial: { runbooks: '', request: '', gaps: [] },
  idsOf: (event) => (TYPES.has(event.type) ? [INSTALLATION] : NO_IDS),
  evolve(roster, event) {
    if (event.type === 'check.requested') return { ...roster, request: event.data.check_id };
    if (event.type === 'checks.interrupted') return { ...roster, gaps: [...roster.gaps, event.data].slice(-GAPS_KEPT) };
    return { ...roster, runbooks: `${event.time} ${event.type} ${event.subject}` };
  },
};

export function readRoster(read: Read): Roster {
  return read(rosterStream, INSTALLATION);
}

/** Replicas that come back together record one gap between them. */
export function recordGap(read: Read, from: Date, now: Date): NewEvent[] {
  const last = readRoster(read).gaps.at(-1);
  if (last && Date.parse(last.from) >= from.getTime()) return [];
  const data = { from: from.toISOString(), until: now.toISOString() };
  return [{ type: 'checks.interrupted', subject: INSTALLATION, data }];
}

/** Whether its pool's checker looks at it between runs. */
export function isWatched({ health, reconcile, credentials, kill_switch, state_store }: RunnerDefinition): boolean {
  return [health, reconcile, credentials, kill_switch, state_store].some((key) => key !== undefined);
}

export function checkEveryMs({ health }: RunnerDefinition): number {
  return 1000 * (health?.every ?? health?.step_interval ?? DEFAULT_EVERY);
}
