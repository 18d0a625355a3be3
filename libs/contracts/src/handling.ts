// What a person needs in order to look after incidents, monitors and dead letters.
import type { Page, PageQuery } from './api';
import type { OnCall, RunbookEntry } from './incidents';
import type { Monitor } from './api/monitors';
import type { MonitorState } from './monitors';

/** Who answers an incident, and what they have to go on. */
export interface Handling {
  /** The channel that a page would reach now. */
  pages: string;
  /** What is sent there is only kept in the outbox. */
  outbox_only: boolean;
  /** The rotation that chose that channel. */
  rotation: OnCall | null;
  /** Null unless it is open and snoozed now. */
  snoozed_until: string | null;
  /** Null until it has paged. */
  entry: RunbookEntry | null;
}

/** A paused monitor is `paused`, whatever its state was. */
export type MonitorStanding = MonitorState | 'paused';

export interface MonitorLine extends Pick<Monitor, 'name' | 'title' | 'reason' | 'since'> {
  standing: MonitorStanding;
  /** Its URL, host or DNS name. */
  target: string;
}

export type MonitorLinePage = Page<MonitorLine>;

export interface MonitorLinesQuery extends PageQuery {
  standing?: MonitorStanding;
  /**
   * Text that the name, the title or the target contains, in any letter case.
   * @maxLength 200
   * @pattern ^[^\u0000]*$
   */
  search?: string;
}

export type MonitorCounts = Record<MonitorStanding, number>;

export interface DeadLetterCounts {
  /** How many are open. */
  depth: number;
  draining: number;
  /** The queue is over its `max_depth` or its `max_age`. */
  alarmed: boolean;
}
