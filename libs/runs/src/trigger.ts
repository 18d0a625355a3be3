import { LIMITS, Refusal, type NewEvent, type Read } from '#libs/contracts';
import { admit, skipped } from './admission';
import { hasRoomFor } from './line';
import { runStream } from './run';
import { readRunner } from './runner';

export interface TriggerRun {
  runner: string;
  /** It derives from the request's Idempotency-Key if there is one, so a repeat finds its own run. */
  run_id: string;
  request_hash?: string;
  input?: unknown;
  by: string;
  dry_run?: true;
  force?: true;
  /** The dead letter whose item is the input. */
  dead_letter_id?: string;
  /** For a drain: that of the run which handed the item over. */
  depth?: number;
}

/** A manual trigger. It works on a paused runner too: a pause stops the schedule. */
export function triggerRun(read: Read, command: TriggerRun): NewEvent[] {
  if (!isNew(read, command, 1)) return [];
  const runner = readRunner(read, command.runner);
  const { run_id, request_hash, input, by, dry_run, force, dead_letter_id, depth } = command;
  const trigger = dead_letter_id === undefined ? 'manual' : 'dead_letter';
  const overlap = runner.overlap ?? 'queue';
  // A trial or a drain must neither cancel real work nor be dropped for it.
  const waits = (dry_run || trigger === 'dead_letter') && overlap !== 'allow';
  return admit(
    read,
    runner,
    { run_id, trigger, slot: null, input, request_hash, by, dry_run, force, dead_letter_id, depth },
    waits ? 'queue' : overlap,
  );
}

interface TriggerByEvent {
  runner: string;
  run_id: string;
  trigger: 'event' | 'chain';
  event_position: number;
  depth: number;
  /** The person who retried the event. */
  by?: string;
}

/** A paused runner hears no events, but a chain still names it, and leaves a record that it did not run. */
export function triggerByEvent(read: Read, { runner: name, depth, ...command }: TriggerByEvent): NewEvent[] {
  const runner = readRunner(read, name);
  const candidate = { ...command, slot: null, depth: depth || undefined };
  if (runner.status === 'paused' && command.trigger === 'chain' && command.by === undefined)
    return [skipped(runner, candidate, 'the runner was paused')];
  return admit(read, runner, candidate, runner.overlap ?? 'queue');
}

/** Refuses a batch as a whole, before any of it is appended. */
export function checkTriggers(read: Read, commands: TriggerRun[]): void {
  const counts = new Map<string, number>();
  // Reading every stream before the first refusal loads them all in one round trip.
  for (const command of commands) if (command.request_hash !== undefined) read(runStream, command.run_id);
  const refusals = commands.flatMap((command) => {
    const count = (counts.get(command.runner) ?? 0) + 1;
    try {
      if (isNew(read, command, count)) counts.set(command.runner, count);
      return [];
    } catch (refusal) {
      return [refusal];
    }
  });
  if (refusals.length > 0) throw refusals[0];
}

function isNew(read: Read, { runner, run_id, request_hash }: TriggerRun, count: number): boolean {
  const earlier = request_hash === undefined ? undefined : read(runStream, run_id);
  if (earlier && earlier.phase !== 'absent') {
    if (earlier.request_hash === request_hash) return false;
    throw new Refusal('conflict', `This Idempotency-Key started ${run_id} with another input. Use a new key.`);
  }
  const { external, line } = readRunner(read, runner);
  if (external)
    throw new Refusal('conflict', `${runner} is an external job: Midwatch watches its pings, and cannot start it.`);
  if (!hasRoomFor(read, line, count)) {
    throw new Refusal('too_many', `${LIMITS.waitingRunsPerRunner} runs of ${runner} may wait. Try again later.`);
  }
  return true;
}
