import type { StreamKind } from '#libs/contracts';
import { allStreams, type Database } from '#libs/event-log';

/** Every runner or monitor that is not removed, from the log's snapshots. */
export async function allSaved<State extends { removed: boolean }>(
  database: Database,
  kind: StreamKind<State | null>,
): Promise<(State & { name: string })[]> {
  const saved: (State & { name: string })[] = [];
  for await (const page of allStreams(database, kind)) {
    for (const { id, state } of page) if (state && !state.removed) saved.push({ ...state, name: id });
  }
  return saved;
}
