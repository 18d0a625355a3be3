import type { FailureClass, RunnerDefinition } from '#libs/contracts';
import { nextSlot, parseSchedule } from '#libs/runs';

export interface Failure {
  class: FailureClass;
  scheduled: boolean;
  /** How many runs in a row have failed, this one included. */
  streak: number;
}

/** Page only when the loop is stopped, someone is waiting for the work, and nothing will recover it by itself. */
export function mustPage(failure: Failure, definition: RunnerDefinition, now: Date): boolean {
  if (failure.class === 'state') return true;
  const { time_bounded, alerts, schedule, timezone } = definition;
  if (!time_bounded) return false;
  if (failure.streak >= alerts.stopped_after) return true;
  if (failure.class === 'tool' || !failure.scheduled || schedule === undefined) return false;
  return nextSlot(parseSchedule(schedule, timezone), now.getTime()) - now.getTime() > alerts.page_within * 1000;
}
