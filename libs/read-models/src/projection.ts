import type { EventType, Fold, LoggedEvent } from '#libs/contracts';

/** A read model: one table, with a row for each id whose state is not null. */
export interface Projection<Body> extends Fold<Body | null, LoggedEvent> {
  readonly name: string;
  /** A replay sets it on its copies. It is asked of every id before that is written, and false spares the lookup. */
  readonly mayBeStored?: (id: string) => boolean;
  /**
   * It folds the events of this type a block of the log at a time, so that a row which nearly every event changes
   * is written once for many. Its readers add the events of the block that is not yet full.
   */
  readonly inBlocksOf?: EventType;
  /** Its rows do not name the event that made them, since retention may delete that. */
  readonly anonymous?: true;
}

/** The positions in one block. */
export const BLOCK = 256;

/** Every read model's table has these columns. */
export interface Row<Body> {
  id: string;
  /** The subject and the position of the event that made the row, which lists filter and sort by. */
  subject: string;
  position: number;
  body: Body;
}

export const LIVE_SCHEMA = 'read_models';
