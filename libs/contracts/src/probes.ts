// What a prober is asked to do, and what it answers.
import type { Check } from './check-types';

export interface Assignment {
  monitor: string;
  revision: number;
  probe: string;
  first_slot_at: string;
  interval_ms: number;
  window_ms: number;
  timeout_ms: number;
  max_attempts: number;
  canary_url: string | null;
  check: Check;
}

/** A person asked for this check now. Its attempt names `check_id` in place of a slot of its own. */
export interface ManualCheck {
  check_id: string;
  monitor: string;
  probe: string;
}

export interface PollRequest {
  /** The `version` of the assignments that the prober holds. */
  version?: string;
}

export interface PollReply {
  /** Left out only when the request named this reply's `version`. */
  assignments?: Assignment[];
  version: string;
  /** The stored label, which wins over the prober's own. */
  network_label: string;
  checks?: ManualCheck[];
}

export interface ProbeAttempt {
  monitor: string;
  revision: number;
  slot: number;
  probe: string;
  number: number;
  passed: boolean;
  /** Required on a failed attempt of a probe with a canary. */
  canary_passed?: boolean | null;
  duration_ms: number;
  dns_ms?: number;
  connect_ms?: number;
  tls_ms?: number;
  first_byte_ms?: number;
  /** The HTTP status. */
  status?: number;
  cert_days?: number;
  /** Why it failed: what was expected, beside what was seen. */
  error?: string;
  check_id?: string;
}

export interface AttemptsRequest {
  attempts: ProbeAttempt[];
}

export type AttemptVerdict = 'accepted' | 'duplicate' | 'early' | 'late' | 'not_assigned' | 'invalid';

export interface AttemptsReply {
  results: AttemptVerdict[];
}

export type ProberPurpose = 'poll' | 'attempts';

/** What a prober posts to `MIDWATCH_WATCH_WEBHOOK_URL`. */
export interface WatchNotice {
  type: 'control_plane.lost' | 'control_plane.back';
  timestamp: string;
  text: string;
  data: { prober_id: string; network_label: string | null; control_origin: string; since: string };
}

/** Probers. */
export const PROBE_LIMITS = {
  /** Attempts in a batch. Past it: 413. */
  attemptsPerBatch: 2000,
  /** A batch. Past it: 413. */
  batchBytes: 4 * 1024 * 1024,
  /** An attempt's `error`. Past it: it is cut. */
  errorChars: 300,
  /** A target's body, as sent and as decompressed. Past it: the rest is not read. */
  bodyBytes: 1024 * 1024,
  /** Redirects of one check. Past it: the attempt fails. */
  redirects: 10,
  /** One match of `expect.matches`, on a thread of its own. Past it: the attempt fails. */
  patternMs: 250,
  /** Addresses of one name that are tried in turn. Past it: the rest are not tried. */
  addresses: 4,
  /** Attempts that a prober keeps while it cannot hand them in. Past it: the oldest go. */
  bufferedAttempts: 50_000,
  /** A reply from the control plane. */
  replyBytes: 64 * 1024 * 1024,
} as const;
