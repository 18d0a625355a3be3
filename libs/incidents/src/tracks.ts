// The class of each row of the alert table, and the track on which its incidents follow one another.
import type { AlertRow, DependencyKind, IncidentClass, Track } from '#libs/contracts';

export const READINESS: Record<DependencyKind, Track> = {
  model: 'model_readiness',
  state_store: 'state_store_readiness',
  tool: 'readiness',
};

/** The ways in which the runs of one loop fail. */
export const LOOP_TRACKS: Track[] = ['model', 'tool', 'unknown', ...Object.values(READINESS)];

export function classOf(row: AlertRow): IncidentClass {
  if (row === 'stale_input') return 'state';
  if (row === 'core_not_ready' || row === 'tool_not_ready') return 'readiness';
  if (row === 'past_outage') return 'monitor';
  return row === 'dead_letters_stuck' ? 'dead_letters' : row;
}

export function trackOf(row: AlertRow, dependency: DependencyKind | undefined): Track {
  if (row === 'past_outage') return row;
  return dependency ? READINESS[dependency] : classOf(row);
}

export function classOfTrack(track: Track): IncidentClass {
  if (track === 'model_readiness' || track === 'state_store_readiness') return 'readiness';
  return classOf(track === 'readiness' ? 'tool_not_ready' : track);
}
