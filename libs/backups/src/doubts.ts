// What was pending when a backup was taken may have been done since. These decisions keep it from being done twice.
import { isKept, type NewEvent, type Read } from '#libs/contracts';
import { deadLetterStream, isOpenLetter } from '#libs/dead-letters';
import { batchStream, capture, isPending, noticeStream, sendBatch } from '#libs/incidents';
import { envelopeOf, namesOf, outputStream, type RunOutputState } from '#libs/outputs';
import { abandonDueSlots, runnerStream } from '#libs/runs';

/** The base of a batch's link while `public_url` is not set. No gateway runs during a restore. */
const GATEWAY = 'http://127.0.0.1:7433';

export interface Doubt {
  id: string;
  reason: string;
}

export function skipMissedSlots(read: Read, { id, reason }: Doubt, now: Date): NewEvent[] {
  return abandonDueSlots(read(runnerStream, id), reason, now);
}

/** One that Midwatch keeps itself was applied in the history that is lost, if at all, so it goes on. */
export function doubtOutput(read: Read, { id, reason }: Doubt): NewEvent[] {
  const output = read(outputStream, id) as RunOutputState | null;
  if (output?.summary.status !== 'applying' || isKept(output.summary.target)) return [];
  const data = { ...namesOf(output), title: output.summary.title, status: 'uncertain', reason } as const;
  return [{ type: 'output.failed', ...envelopeOf(output), data }];
}

/** Makes one notice of those that were waiting for a lull, so that `doubtNotice` finds it. */
export function closeBatch(read: Read, { id }: Doubt): NewEvent[] {
  const send_at = read(batchStream, id)?.send_at;
  return send_at ? sendBatch(read, { batch_id: id, surroundings: { gatewayUrl: GATEWAY } }, new Date(send_at)) : [];
}

/** A page prefers a duplicate to silence, so it is sent again. Any other notice ends in the outbox. */
export function doubtNotice(read: Read, { id: notice_id, reason: detail }: Doubt, now: Date): NewEvent[] {
  const notice = read(noticeStream, notice_id);
  if (!isPending(notice)) return [];
  const { subject, traceparent, attempt, body, channel } = notice;
  const retry_at = body.kind === 'page' ? now.toISOString() : null;
  const data = { notice_id, attempt, outcome: 'uncertain', detail, retry_at } as const;
  const settled: NewEvent = { type: 'notice.settled', subject, traceparent, data };
  return retry_at ? [settled] : [settled, capture(read, { notice_id, subject, body }, channel)];
}

/** It waits for a person, since a drain would do its work again. */
export function parkLetter(read: Read, { id: dead_letter_id, reason }: Doubt): NewEvent[] {
  const letter = read(deadLetterStream, dead_letter_id);
  if (!letter || !isOpenLetter(letter) || letter.status === 'parked' || letter.ended?.drained) return [];
  const { subject, traceparent } = letter;
  return [{ type: 'dead_letter.parked', subject, traceparent, data: { dead_letter_id, reason } }];
}
