import { Refusal, type ReplayResult, type StreamKind } from '#libs/contracts';
import { cursorOf, headOf, type Database, type Sql } from '#libs/event-log';
import { PROJECTIONS } from '../projections';
import { firstPass } from './first-pass';
import { compareReadModels, swapReadModels } from './read-models';
import { SHADOW_SCHEMA, Shadow, createShadowTables } from './shadow';
import { SNAPSHOTS, compareSnapshots, repairSnapshots, snapshotsOf } from './snapshots';

const NAMES = [...PROJECTIONS.map(({ name }) => name), SNAPSHOTS];

interface Replay {
  names: string[];
  verify: boolean;
  kinds: readonly StreamKind<unknown>[];
  onProgress(position: number, head: number): void;
  /** Until the swap, an interrupted replay has changed nothing. After it, it runs to its end. */
  interrupted: AbortSignal;
}

/** Checks what a replay is asked to rebuild. No names means everything. */
export function namesToReplay(asked: string[] = []): string[] {
  const unknown = asked.find((name) => !NAMES.includes(name));
  if (unknown !== undefined) {
    throw new Refusal('invalid', `There is no read model ${JSON.stringify(unknown)}. Choose from ${NAMES.join(', ')}.`);
  }
  return NAMES.filter((name) => asked.length === 0 || asked.includes(name));
}

/** Rebuilds read models and snapshots from the log alone, beside the live ones. It appends nothing. */
export async function replay(database: Database, request: Replay): Promise<ReplayResult> {
  const session = await database.session();
  try {
    const locked = await session.query("select 1 where pg_try_advisory_lock(hashtext('midwatch replay'))");
    if (locked.length === 0)
      throw new Refusal('conflict', 'Another replay, an erasure or retention is under way. Wait for it to end.');
    try {
      await session.query('set synchronous_commit = off');
      const swapped = request.verify ? [] : request.names.filter((name) => name !== SNAPSHOTS);
      await createShadowTables(database.url, request.names, swapped);
      const beside = await database.session();
      // Nothing may go on without the lock.
      session.ended.addEventListener('abort', () => beside.end());
      return await rebuild(database, session, beside, request).finally(() => beside.end());
    } finally {
      // The next replay drops whatever a broken connection leaves here. It may come before this one has closed.
      await session
        .query(`rollback; drop schema if exists ${SHADOW_SCHEMA} cascade; select pg_advisory_unlock_all()`)
        .catch(() => undefined);
    }
  } finally {
    session.end();
  }
}

async function rebuild(database: Database, sql: Sql, beside: Sql, request: Replay): Promise<ReplayResult> {
  const { names, verify, kinds, interrupted } = request;
  const head = await headOf(sql);
  let reached = 0;
  let swapped = false;
  const onPage = (position: number): void => {
    if (!swapped) interrupted.throwIfAborted();
    reached = Math.max(reached, position);
    request.onProgress(reached, Math.max(head, reached));
  };
  const models = PROJECTIONS.filter(({ name }) => names.includes(name));
  const snapshots = names.includes(SNAPSHOTS) ? [snapshotsOf(kinds)] : [];

  // One pass serves both as far as the projector has come. After that each has its own position to meet.
  const modelCopies = new Shadow(sql, models, onPage);
  const snapshotCopies = new Shadow(beside, snapshots, onPage);
  await firstPass(database, [snapshotCopies, modelCopies], await cursorOf(sql, 'projector'));

  const comparing = [
    compareReadModels(sql, modelCopies),
    snapshots.length > 0 ? compareSnapshots(beside, snapshotCopies).then((found) => [found]) : Promise.resolve([]),
  ];
  await Promise.allSettled(comparing);
  const rebuilt = (await Promise.all(comparing)).flat();
  interrupted.throwIfAborted();
  if (!verify) {
    await swapReadModels(sql, modelCopies, interrupted);
    swapped = true;
    if (snapshots.length > 0) await repairSnapshots(beside, snapshotCopies);
  }
  return { events: reached, rebuilt };
}
