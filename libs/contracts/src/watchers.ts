import { INBOX_PREFIX } from './names';

export interface WatcherEvents {
  /** An enrolled prober's signed contact has grown old. The mail that says so is `notice_id`. */
  'prober.missed': { prober_id: string; network_label: string; last_contact_at: string | null; notice_id: string };
}

/** Where the scheduler's tick reaches the alerter. It is a plain message, so it is in no stream and no log. */
export const TICK_SUBJECT = `${INBOX_PREFIX}.tick`;

export interface Tick {
  /** The log's head at the tick before. Work is flowing if it has been carried and consumed since. */
  position: number;
}

/** How the outside heartbeat stands. */
export type HeartbeatState = 'unset' | 'acknowledged' | 'unacknowledged';
