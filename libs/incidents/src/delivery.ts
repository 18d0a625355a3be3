import { LIMITS, cut, type Delivery, type NewEvent, type Read } from '#libs/contracts';
import { capture } from './announce';
import { isStillOpen } from './incident';
import { noticeStream, type OpenNotice } from './notice';

/** A page prefers a duplicate to silence, but only so far. */
const MOST_RESENDS = 3;
const MOST_ATTEMPTS = 12;
const FIRST_DELAY_MS = 1000;
const LONGEST_DELAY_MS = 300_000;
/** A channel that asks to be left alone for longer than this has refused the notice. */
const LONGEST_RETRY_AFTER_MS = 3_600_000;

export interface BeginDelivery {
  notice_id: string;
  /** How long the sender may take, after which its silence counts as an uncertain outcome. */
  patienceMs: number;
}

export interface SettleDelivery {
  notice_id: string;
  attempt: number;
  delivery: Delivery;
}

/** Logs the intent to send. Only whoever appends `notice.attempted` makes the call. */
export function beginDelivery(read: Read, { notice_id, patienceMs }: BeginDelivery, now: Date): NewEvent[] {
  const notice = read(noticeStream, notice_id);
  if (!('body' in notice) || Date.parse(notice.due_at) > now.getTime()) return [];
  const { subject, attempt, body, traceparent } = notice;
  if (notice.phase === 'sending') {
    const delivery = { outcome: 'uncertain', detail: 'the alerter stopped before it recorded the outcome' } as const;
    return settleDelivery(read, { notice_id, attempt, delivery }, now);
  }
  if (attempt > 0 && body.kind === 'page' && body.incident && !isStillOpen(read, body.incident)) {
    return [{ type: 'notice.dropped', subject, traceparent, data: { notice_id, reason: 'its incident was resolved' } }];
  }
  const deadline = new Date(now.getTime() + patienceMs).toISOString();
  return [{ type: 'notice.attempted', subject, traceparent, data: { notice_id, attempt: attempt + 1, deadline } }];
}

export function settleDelivery(read: Read, { notice_id, attempt, delivery }: SettleDelivery, now: Date): NewEvent[] {
  const notice = read(noticeStream, notice_id);
  if (notice.phase !== 'sending' || notice.attempt !== attempt) return [];
  const { subject, traceparent } = notice;
  const { outcome } = delivery;
  const retry_at = mayRepeat(notice, delivery)
    ? new Date(now.getTime() + delayAfter(attempt, delivery)).toISOString()
    : null;
  const data = { notice_id, attempt, outcome, detail: cut(delivery.detail, LIMITS.textChars), retry_at };
  const settled: NewEvent = { type: 'notice.settled', subject, traceparent, data };
  // No notice vanishes: what its channel did not certainly take goes to the owner.
  if (outcome === 'accepted' || retry_at !== null) return [settled];
  return [settled, { ...capture(read, notice_id, subject, notice.body), traceparent }];
}

function mayRepeat(notice: OpenNotice, { outcome, permanent, retry_after_ms = 0 }: Delivery): boolean {
  if (outcome === 'accepted' || notice.attempt >= MOST_ATTEMPTS || retry_after_ms > LONGEST_RETRY_AFTER_MS)
    return false;
  return outcome === 'rejected' ? !permanent : notice.body.kind === 'page' && notice.uncertain < MOST_RESENDS;
}

function delayAfter(attempt: number, { retry_after_ms = 0 }: Delivery): number {
  return Math.max(Math.min(FIRST_DELAY_MS * 2 ** (attempt - 1), LONGEST_DELAY_MS), retry_after_ms);
}
