import type { Fold, LoggedEvent } from '#libs/contracts';

/** A read model: one table, with a row for each id whose state is not null. */
export interface Projection<Body> extends Fold<Body | null, LoggedEvent> {
  readonly name: string;
}

/** Every read model's table has these columns. */
export interface Row<Body> {
  id: string;
  /** The subject and the position of the event that made the row, which lists filter and sort by. */
  subject: string;
  position: number;
  body: Body;
}

export const LIVE_SCHEMA = 'read_models';
