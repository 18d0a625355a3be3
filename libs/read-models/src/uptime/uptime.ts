import { INSTALLATION, NO_IDS, STATUS_PAGE_LIMITS, type LoggedEvent, type MonitorState } from '#libs/contracts';
import type { Projection } from '../projection';
import { BLANK_LEDGER, entered, type Ledger } from './ledger';

export type SubjectKind = 'monitor' | 'runner';

interface Episode {
  id: string;
  started_at: string;
  ended_at: string | null;
}

export interface UptimeRow {
  ledger: Ledger;
  /** When a runner was first saved. */
  saved_at?: string;
  paused: boolean;
  /** Newest first. */
  episodes: Episode[];
  /** What each of a runner's open incidents makes of it. */
  troubles: Record<string, MonitorState>;
}

/** What a runner's incident of each class means. Another class says nothing of its work. */
const TROUBLES: Partial<Record<string, MonitorState>> = {
  model: 'failing',
  tool: 'failing',
  state: 'failing',
  unknown: 'failing',
  kill_switch: 'failing',
  budget: 'failing',
  liveness: 'failing',
  productivity: 'failing',
  readiness: 'degraded',
};

const BLANK: UptimeRow = { ledger: BLANK_LEDGER, paused: false, episodes: [], troubles: {} };

export const idOf = (kind: SubjectKind, name: string): string => `${kind}/${name}`;

/** No event of a single run or attempt is here, so uptime costs nothing while nothing changes. */
function idsOf(event: LoggedEvent): readonly string[] {
  switch (event.type) {
    case 'monitor.saved':
    case 'monitor.removed':
    case 'monitor.paused':
    case 'monitor.resumed':
    case 'monitor.state_changed':
    case 'outage.opened':
    case 'outage.resolved':
      return [idOf('monitor', event.data.monitor)];
    case 'runner.saved':
    case 'runner.removed':
    case 'runner.paused':
    case 'runner.resumed':
      return [idOf('runner', event.subject)];
    case 'incident.opened':
    case 'incident.resolved':
      return TROUBLES[event.data.incident.class] ? [idOf('runner', event.data.incident.subject)] : NO_IDS;
    case 'downtime.noticed':
      return [INSTALLATION];
    default:
      return NO_IDS;
  }
}

function began(row: UptimeRow, id: string, started_at: string): UptimeRow {
  const episodes = [{ id, started_at, ended_at: null }, ...row.episodes];
  return { ...row, episodes: episodes.slice(0, STATUS_PAGE_LIMITS.incidentsKept) };
}

function ended(row: UptimeRow, id: string, ended_at: string): UptimeRow {
  return { ...row, episodes: row.episodes.map((one) => (one.id === id && !one.ended_at ? { ...one, ended_at } : one)) };
}

/** A runner is up while it is watched and nothing is known to be wrong with it. */
function reassessed(row: UptimeRow, time: string): UptimeRow {
  const troubles = Object.values(row.troubles);
  const state = row.paused ? 'unknown' : troubles.includes('failing') ? 'failing' : (troubles[0] ?? 'healthy');
  return { ...row, ledger: entered(row.ledger, state, Date.parse(time)) };
}

function changed(row: UptimeRow, event: LoggedEvent): UptimeRow | null {
  switch (event.type) {
    case 'monitor.paused':
    case 'monitor.resumed':
      return { ...row, paused: event.type === 'monitor.paused' };
    case 'monitor.state_changed':
      return { ...row, ledger: entered(row.ledger, event.data.state, Date.parse(event.data.since)) };
    case 'outage.opened':
      return began(row, String(event.data.outage), event.data.started_at);
    case 'outage.resolved':
      return ended(row, String(event.data.outage), event.data.ended_at);
    case 'runner.paused':
    case 'runner.resumed':
      return reassessed({ ...row, paused: event.type === 'runner.paused' }, event.time);
    case 'incident.opened': {
      const { incident_id, class: kind } = event.data.incident;
      const trouble = TROUBLES[kind] as MonitorState;
      const troubled = reassessed({ ...row, troubles: { ...row.troubles, [incident_id]: trouble } }, event.time);
      return trouble === 'failing' ? began(troubled, incident_id, event.time) : troubled;
    }
    case 'incident.resolved': {
      const { incident_id } = event.data.incident;
      const { [incident_id]: over, ...troubles } = row.troubles;
      return ended(reassessed({ ...row, troubles }, event.time), incident_id, event.time);
    }
    default:
      return null;
  }
}

function evolve(row: UptimeRow | null, event: LoggedEvent): UptimeRow | null {
  switch (event.type) {
    case 'monitor.saved':
      return row ?? BLANK;
    case 'runner.saved':
      return row ?? reassessed({ ...BLANK, saved_at: event.time }, event.time);
    case 'downtime.noticed': {
      const down = entered((row ?? BLANK).ledger, 'failing', Date.parse(event.data.from));
      return { ...BLANK, ledger: entered(down, 'unknown', Date.parse(event.data.until)) };
    }
    default:
      return row && changed(row, event);
  }
}

/** One row for each monitor and runner, and one for Midwatch's own downtime. */
export const uptime: Projection<UptimeRow> = { name: 'uptime', initial: null, idsOf, evolve };
