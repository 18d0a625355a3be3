import { LIMITS, OWNER_MAIL, cut, derivedId, type Delivery, type NewEvent, type Read } from '#libs/contracts';
import { readSettings } from '#libs/runs';
import { isWanted, membersOf, unwanted } from './batch';
import { observeChannel } from './channel-health';
import { isPending, noticeStream, type OpenNotice } from './notice';
import { capture, queueNotice } from './queue';
import { endsInOutbox, type Surroundings } from './routing';

/** A page prefers a duplicate to silence, but only so far. */
const MOST_RESENDS = 3;
const MOST_ATTEMPTS = 12;
const FIRST_DELAY_MS = 1000;
const FIRST_WATCH_DELAY_MS = 10_000;
const LONGEST_DELAY_MS = 300_000;
/** A channel that asks to be left alone for longer than this has refused the notice. */
const LONGEST_RETRY_AFTER_MS = 3_600_000;

interface BeginDelivery {
  notice_id: string;
  /** How long the sender may take, after which its silence counts as an uncertain outcome. */
  patienceMs: number;
  surroundings: Surroundings;
}

interface SettleDelivery {
  notice_id: string;
  attempt: number;
  delivery: Delivery;
  surroundings: Surroundings;
}

/** Logs the intent to send. Only whoever appends `notice.attempted` makes the call. */
export function beginDelivery(
  read: Read,
  { notice_id, patienceMs, surroundings }: BeginDelivery,
  now: Date,
): NewEvent[] {
  const notice = read(noticeStream, notice_id);
  if (!isPending(notice) || Date.parse(notice.due_at) > now.getTime()) return [];
  const { subject, attempt, body, batch_id, traceparent } = notice;
  if (notice.phase === 'sending') {
    const delivery = { outcome: 'uncertain', detail: 'the alerter stopped before it recorded the outcome' } as const;
    return settleDelivery(read, { notice_id, attempt, delivery, surroundings }, now);
  }
  const bodies = batch_id === undefined ? [body] : membersOf(read, batch_id).map((member) => member.body);
  if (bodies.filter((one) => isWanted(read, one)).length === 0)
    return [{ ...unwanted(notice_id, subject), traceparent }];
  const deadline = new Date(now.getTime() + patienceMs).toISOString();
  return [{ type: 'notice.attempted', subject, traceparent, data: { notice_id, attempt: attempt + 1, deadline } }];
}

export function settleDelivery(
  read: Read,
  { notice_id, attempt, delivery, surroundings }: SettleDelivery,
  now: Date,
): NewEvent[] {
  const notice = read(noticeStream, notice_id);
  if (notice.phase !== 'sending' || notice.attempt !== attempt) return [];
  const { subject, traceparent } = notice;
  const { outcome } = delivery;
  const retry_at = mayRepeat(notice, delivery)
    ? new Date(now.getTime() + delayAfter(notice, delivery)).toISOString()
    : null;
  const data = { notice_id, attempt, outcome, detail: cut(delivery.detail, LIMITS.textChars), retry_at };
  const settled: NewEvent = { type: 'notice.settled', subject, traceparent, data };
  if (retry_at !== null) return [settled];
  // Any other uncertain notice has had one try, which says little about its channel.
  const isTelling = outcome !== 'uncertain' || notice.body.kind === 'page';
  const observed = isTelling ? observeChannel(read, { channel: notice.channel ?? OWNER_MAIL, delivery }) : [];
  const rescue = outcome === 'accepted' ? [] : giveUp(read, notice_id, notice, data, surroundings, now);
  return [settled, ...[...observed, ...rescue].map((event) => ({ ...event, traceparent }))];
}

/** No notice vanishes: what its channel did not certainly take goes to the owner, or at least to the outbox. */
function giveUp(
  read: Read,
  notice_id: string,
  { subject, channel, body, letter, watch, batch_id }: OpenNotice,
  { outcome, detail }: Delivery,
  surroundings: Surroundings,
  now: Date,
): NewEvent[] {
  if (letter === 'drains') return [];
  const mustArrive = body.kind === 'page' || body.kind === 'digest';
  if (mustArrive && channel !== null && !endsInOutbox(readSettings(read), null, surroundings.hasMail)) {
    const onward = { notice_id: derivedId('ntc', notice_id), subject, body };
    if (batch_id === undefined) return queueNotice(read, onward, null, surroundings, now);
    return [
      { type: 'notice.queued', subject, data: { notice_id: onward.notice_id, channel: null, batch_id, ...body } },
    ];
  }
  const captured = capture(read, { notice_id, subject, body }, null);
  // A drain would send it again, which is not done to a notice that may have arrived.
  if (body.kind !== 'log' || letter || watch || outcome !== 'rejected') return [captured];
  const reason = cut(`${channel ?? 'owner_email'} did not take a notice: ${detail}`, LIMITS.textChars);
  const data = {
    dead_letter_id: derivedId('dead', notice_id),
    kind: 'notice',
    notice_id,
    channel,
    body,
    reason,
  } as const;
  return [captured, { type: 'dead_letter.recorded', subject, data }];
}

function mayRepeat(notice: OpenNotice, { outcome, permanent, retry_after_ms = 0 }: Delivery): boolean {
  if (outcome === 'accepted' || notice.attempt >= MOST_ATTEMPTS || retry_after_ms > LONGEST_RETRY_AFTER_MS)
    return false;
  if (outcome === 'rejected') return !permanent || notice.watch === true;
  return notice.body.kind === 'page' && notice.uncertain < MOST_RESENDS;
}

function delayAfter({ attempt, watch }: OpenNotice, { retry_after_ms = 0 }: Delivery): number {
  const firstMs = watch ? FIRST_WATCH_DELAY_MS : FIRST_DELAY_MS;
  return Math.max(Math.min(firstMs * 2 ** (attempt - 1), LONGEST_DELAY_MS), retry_after_ms);
}
