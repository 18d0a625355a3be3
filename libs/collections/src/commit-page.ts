import { Refusal, type KeyedItem, type NewEvent, type Read } from '#libs/contracts';
import { gateStream, runStream } from '#libs/runs';
import { cursorStream, digestOf, itemStream, itemStreamId, readCursor } from './streams';

export interface SyncedPage {
  collection: string;
  source: string;
  /** No two have one key. */
  items: KeyedItem[];
  /** The cursor as this attempt last saw it in the log. */
  from: string | null;
  cursor: string | null;
  /** The cursor is stored even if no item has changed. */
  checkpoint: boolean;
}

export interface CommitPage extends SyncedPage {
  run_id: string;
  runner: string;
  attempt: number;
}

/** Another run moved the cursor under this one. */
export class TwoWorkers extends Refusal {}

/** Stores a page's new and changed items together with the cursor that follows them. */
export function commitPage(read: Read, command: CommitPage): NewEvent[] {
  const { run_id, runner, attempt, collection, source, from, cursor } = command;
  // Everything is read before anything is refused, so that one conflict loads every stream.
  const run = read(runStream, run_id);
  const { frozen } = read(gateStream, runner);
  const stored = readCursor(read, runner, source);
  const digests = command.items.map(({ key }) => read(itemStream, itemStreamId(collection, key)).digest);

  if (run.phase !== 'running' || run.attempt !== attempt)
    throw new Refusal('conflict', `Attempt ${attempt} of ${run_id} is over, and may write no more.`);
  if (frozen !== null) throw new Refusal('conflict', `${runner} is frozen, and may write no more: ${frozen}`);
  const mover = read(cursorStream, runner).run_id;
  if (stored !== from && mover !== run_id)
    throw new TwoWorkers(
      'conflict',
      `Two workers on one cursor: ${mover} moved it too. Set "overlap" to queue or skip.`,
    );

  const items = command.items.filter(({ item }, index) => digests[index] !== digestOf(item));
  if (items.length === 0 && (cursor === stored || !command.checkpoint)) return [];
  const added = digests.filter((digest) => digest === null).length;
  const data = { run_id, runner, attempt, collection, items, added, source, cursor };
  return [{ type: 'collection.synced', subject: runner, data }];
}
