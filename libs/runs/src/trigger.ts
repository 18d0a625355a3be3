import { LIMITS, Refusal, type NewEvent, type Read } from '#libs/contracts';
import { admit } from './admission';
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
}

/** A manual trigger. It works on a paused runner too: a pause stops the schedule. */
export function triggerRun(read: Read, command: TriggerRun): NewEvent[] {
  if (!isNew(read, command, 1)) return [];
  const runner = readRunner(read, command.runner);
  const { run_id, request_hash, input, by } = command;
  return admit(
    read,
    runner,
    { run_id, trigger: 'manual', slot: null, input, request_hash, by },
    runner.overlap ?? 'queue',
  );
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
  if (!hasRoomFor(read, readRunner(read, runner).line, count)) {
    throw new Refusal('too_many', `${LIMITS.waitingRunsPerRunner} runs of ${runner} may wait. Try again later.`);
  }
  return true;
}
