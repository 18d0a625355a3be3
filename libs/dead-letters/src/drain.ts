import { INSTALLATION, LIMITS, Refusal, cut, derivedId, type NewEvent, type Read } from '#libs/contracts';
import { gateStream, isStopped, runbookStream, runStream, triggerRun } from '#libs/runs';
import {
  deadContentStream,
  deadLetterStream,
  drainNoticeId,
  isOpenLetter,
  type DrainEnd,
  type Letter,
} from './dead-letter';
import { readRules } from './rules';

const MOST_DRAINS = 3;
const LONGEST_HOLD_MS = 3_600_000;

interface OfLetter {
  dead_letter_id: string;
}

export interface LetterByHand extends OfLetter {
  by: string;
}

interface EndRedelivery extends OfLetter {
  drain: number;
  /** Why the handler failed again, if it did. */
  failure?: string;
}

/** Takes the step that a letter's timer is for: to plan its first drain, to start one, or to act on one's end. */
export function tendLetter(read: Read, { dead_letter_id }: OfLetter, now: Date): NewEvent[] {
  const letter = read(deadLetterStream, dead_letter_id);
  if (!letter?.due_at || Date.parse(letter.due_at) > now.getTime()) return [];
  if (letter.ended) return endDrain(read, letter, letter.ended, now);
  if (letter.next_drain_at === null || whyParked(read, letter))
    return [plan(read, letter, Date.parse(letter.recorded_at))];
  if (letter.kind === 'item' && isStopped(read, letter.subject)) return [hold(read, letter, now)];
  try {
    return startDrain(read, letter);
  } catch (error) {
    if (error instanceof Refusal && error.kind === 'too_many') return [hold(read, letter, now)];
    throw error;
  }
}

/** A service has handled a message again. */
export function endRedelivery(read: Read, { dead_letter_id, drain, failure }: EndRedelivery, now: Date): NewEvent[] {
  const letter = read(deadLetterStream, dead_letter_id);
  if (letter?.status !== 'draining' || letter.drains !== drain) return [];
  return endDrain(read, letter, failure === undefined ? { drained: true } : { drained: false, reason: failure }, now);
}

/** Drains a letter now, even a parked one. */
export function retryLetter(read: Read, { dead_letter_id, by }: LetterByHand): NewEvent[] {
  const letter = readLetter(read, dead_letter_id);
  if (!isOpenLetter(letter)) throw closed(letter);
  if (letter.status === 'draining') return [];
  const { kind, subject } = letter;
  if (kind === 'item' && read(gateStream, subject).frozen !== null) {
    throw new Refusal(
      'conflict',
      `${subject} is frozen. Repair its state, run \`midwatch unfreeze ${subject}\`, and retry.`,
    );
  }
  if (kind === 'item' && read(runbookStream, subject)?.removed) {
    throw new Refusal('conflict', `${subject} was removed. Apply its runbook again, or discard this dead letter.`);
  }
  return startDrain(read, letter, by);
}

export function discardLetter(read: Read, { dead_letter_id, by }: LetterByHand): NewEvent[] {
  const letter = readLetter(read, dead_letter_id);
  if (letter.status === 'discarded') return [];
  if (letter.status === 'drained') throw closed(letter);
  const data = { dead_letter_id, kind: letter.kind, was: letter.status, by };
  return [{ type: 'dead_letter.discarded', ...envelope(letter), data }];
}

export function readLetter(read: Read, id: string): Letter {
  const letter = /^dead_\w{1,64}$/.test(id) ? read(deadLetterStream, id) : null;
  if (letter) return letter;
  throw new Refusal(
    'not_found',
    `There is no dead letter ${JSON.stringify(cut(id, 100))}. \`midwatch dead-letters\` lists them.`,
  );
}

function closed({ dead_letter_id, status }: Letter): Refusal {
  return new Refusal(
    'conflict',
    `${dead_letter_id} was ${status} already. \`midwatch dead-letters\` lists the open ones.`,
  );
}

function envelope({ subject, traceparent }: Letter): { subject: string; traceparent: string } {
  return { subject, traceparent };
}

function whyParked(read: Read, { kind, subject, drains, state_error, generation }: Letter): string | undefined {
  if (state_error) return 'a state error is never drained';
  if (drains >= MOST_DRAINS) return `${drains} drains failed`;
  // A job that changes an item each time that it hands it back would otherwise be drained for ever.
  if (generation >= MOST_DRAINS) return `${generation} drains in a row each reported a new item`;
  if (kind !== 'item') return undefined;
  const runbook = read(runbookStream, subject);
  if (!runbook || runbook.removed) return `${subject} was removed`;
  // Only a command has to opt in, since it must know what to do with an item as its input.
  const { drain, skill } = runbook.definition;
  return (drain ?? skill !== undefined) ? undefined : `${subject} does not have "drain: true"`;
}

/** Parks it, or sets its timer. Each wait is twice the one before. */
function plan(read: Read, letter: Letter, fromMs: number): NewEvent {
  const reason = whyParked(read, letter);
  if (reason === undefined) return schedule(letter, fromMs + readRules(read).drain_every * 1000 * 2 ** letter.drains);
  return { type: 'dead_letter.parked', ...envelope(letter), data: { dead_letter_id: letter.dead_letter_id, reason } };
}

/** A runner that cannot run must not use up the drains. An old letter looks less often, since each look is an event. */
function hold(read: Read, letter: Letter, now: Date): NewEvent {
  const ageMs = now.getTime() - Date.parse(letter.recorded_at);
  const waitMs = Math.max(readRules(read).drain_every * 1000, Math.min(ageMs / 10, LONGEST_HOLD_MS));
  return schedule(letter, now.getTime() + waitMs);
}

function schedule(letter: Letter, atMs: number): NewEvent {
  const data = { dead_letter_id: letter.dead_letter_id, next_drain_at: new Date(atMs).toISOString() };
  return { type: 'dead_letter.scheduled', ...envelope(letter), data };
}

function startDrain(read: Read, letter: Letter, by?: string): NewEvent[] {
  const { dead_letter_id, subject: runner, traceparent } = letter;
  const content = read(deadContentStream, dead_letter_id);
  if (!content) throw new Error(`${dead_letter_id} has no snapshot of its content. Run \`midwatch replay\`.`);
  const drain = letter.drains + 1;
  const started = (run_id?: string): NewEvent => ({
    type: 'dead_letter.drain_started',
    ...envelope(letter),
    data: { dead_letter_id, drain, by, run_id },
  });

  if (content.kind === 'message') {
    const data = { dead_letter_id, drain, service: content.service, position: content.position };
    return [started(), { type: 'dead_letter.redelivered', ...envelope(letter), data }];
  }
  if (content.kind === 'notice') {
    const notice_id = drainNoticeId(dead_letter_id, drain);
    const data = { dead_letter_id, notice_id, channel: content.channel, body: content.body };
    return [started(), { type: 'dead_letter.renotified', ...envelope(letter), data }];
  }
  const run_id = derivedId('run', dead_letter_id, drain);
  // A run that succeeded in handing the item back has taken the idempotency key without doing the work.
  const force = letter.came_back ? (true as const) : undefined;
  // As a new root, each drain would give a loop of runners ten more levels.
  const { depth } = read(runStream, content.run_id);
  const command = { runner, run_id, input: content.item, by: by ?? INSTALLATION, force, dead_letter_id, depth };
  const run = triggerRun(read, command);
  return [started(run_id), ...run.map((event) => ({ ...event, traceparent }))];
}

function endDrain(read: Read, letter: Letter, end: DrainEnd, now: Date): NewEvent[] {
  const { dead_letter_id, kind, drains: drain } = letter;
  if (end.drained) return [{ type: 'dead_letter.drained', ...envelope(letter), data: { dead_letter_id, kind, drain } }];
  const data = { dead_letter_id, drain, reason: cut(end.reason, LIMITS.textChars) };
  return [{ type: 'dead_letter.drain_failed', ...envelope(letter), data }, plan(read, letter, now.getTime())];
}
