// An outside write is intent, call, outcome. These are the first and the last.
import { OUTPUT_LIMITS, type Delivery, type NewEvent, type Read } from '#libs/contracts';
import { envelopeOf, isFrozen, namesOf } from './apply';
import { outputStream, type RunOutputState } from './output';

const FIRST_DELAY_MS = 1000;
const GROWTH = 3;
const LONGEST_DELAY_MS = 3_600_000;

interface BeginWrite {
  output_id: string;
  /** How long the call and the record of its outcome may take. */
  patienceMs: number;
}

interface SettleWrite {
  output_id: string;
  attempt: number;
  delivery: Delivery;
}

/** Takes the step that an output's timer is for: a call, or giving up on one whose executor never came back. */
export function beginWrite(read: Read, { output_id, patienceMs }: BeginWrite, now: Date): NewEvent[] {
  const output = read(outputStream, output_id) as RunOutputState | null;
  if (!output?.due_at || Date.parse(output.due_at) > now.getTime()) return [];
  if (output.calling)
    return [outcome(output, { outcome: 'uncertain', detail: 'its executor stopped during the call' }, now)];
  const [envelope, names] = [envelopeOf(output), namesOf(output)];
  if (isFrozen(read, names.runner)) return [{ type: 'output.paused', ...envelope, data: names }];
  const deadline = new Date(now.getTime() + patienceMs).toISOString();
  return [{ type: 'output.attempted', ...envelope, data: { ...names, attempt: output.attempt + 1, deadline } }];
}

export function settleWrite(read: Read, { output_id, attempt, delivery }: SettleWrite, now: Date): NewEvent[] {
  const output = read(outputStream, output_id) as RunOutputState | null;
  if (output?.attempt !== attempt) return [];
  // An answer that comes after its deadline still ends the doubt.
  const endsDoubt = output.summary.status === 'uncertain' && delivery.outcome === 'accepted';
  return output.calling || endsDoubt ? [outcome(output, delivery, now)] : [];
}

function outcome(output: RunOutputState, delivery: Delivery, now: Date): NewEvent {
  const [envelope, names] = [envelopeOf(output), namesOf(output)];
  const { detail: reason, permanent, retry_after_ms = 0 } = delivery;
  if (delivery.outcome === 'accepted') return { type: 'output.sent', ...envelope, data: names };
  const tries = output.attempt - output.retried_after;
  // Only Fibery can be asked whether an earlier call arrived.
  const isSafe = delivery.outcome === 'rejected' || names.target === 'fibery_task';
  if (isSafe && !permanent && tries < OUTPUT_LIMITS.tries) {
    const wait = Math.min(Math.max(FIRST_DELAY_MS * GROWTH ** (tries - 1), retry_after_ms), LONGEST_DELAY_MS);
    const until = new Date(now.getTime() + wait).toISOString();
    return { type: 'output.deferred', ...envelope, data: { ...names, reason, until } };
  }
  const status = delivery.outcome === 'rejected' ? 'failed' : 'uncertain';
  return { type: 'output.failed', ...envelope, data: { ...names, title: output.summary.title, status, reason } };
}
