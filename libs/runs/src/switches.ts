import type { NewEvent, Read } from '#libs/contracts';
import { readRunner } from './runner';
import { abandonDueSlots, firstSlot } from './slots';

export interface Switch {
  runner: string;
  by: string;
}

export function pauseRunner(read: Read, command: Switch, now: Date): NewEvent[] {
  const runner = readRunner(read, command.runner);
  if (runner.status === 'paused') return [];
  return [
    ...abandonDueSlots(runner, 'the runner was paused', now),
    { type: 'runner.paused', subject: runner.name, data: command },
  ];
}

/** Slots that passed during the pause are not made up. */
export function resumeRunner(read: Read, command: Switch, now: Date): NewEvent[] {
  const runner = readRunner(read, command.runner);
  if (runner.status !== 'paused') return [];
  const next_slot = firstSlot(runner, runner.schedule, runner.timezone, now);
  return [{ type: 'runner.resumed', subject: runner.name, data: { ...command, next_slot } }];
}
