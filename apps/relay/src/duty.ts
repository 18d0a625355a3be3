import type { Link } from '#libs/bus';
import type { LogTail, Sql } from '#libs/event-log';

/** What the active relay works with. */
export interface Duty {
  link: Link;
  sql: Sql;
  tail: LogTail;
  /** False once it must stop, has lost its lease, or has lost the broker. */
  onDuty: () => boolean;
}

/** How often a relay makes sure that its stream is still the one that it has been filling. */
export const RECHECK_MS = 5000;
