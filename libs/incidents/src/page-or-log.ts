import type { AlertRow, RunnerDefinition, Verdict } from '#libs/contracts';
import { nextSlot, parseSchedule } from '#libs/runs';

const HOUR_MS = 3_600_000;

interface Failure {
  row: AlertRow;
  scheduled: boolean;
  slot?: string | null;
  /** How many runs in a row have failed or were refused, this one included. 0 for what is not such a run. */
  streak: number;
  /** When a page of its class last went out. */
  paged_at?: string;
  unhurried?: boolean;
}

/** Whether the loop is stopped with nothing to recover it, and the rule that says so. */
type Reading = [stuck: boolean, rule: string];

/** Page only when the loop is stopped, someone is waiting for the work, and nothing will recover it by itself. */
export function pageOrLog(failure: Failure, definition: RunnerDefinition | undefined, now: Date): Verdict {
  const { row, paged_at } = failure;
  const [stuck, rule] = reading(failure, definition, now);
  const someone_waiting = !failure.unhurried && (definition?.time_bounded ?? true);
  const answers = { loop_stopped: stuck, someone_waiting, recovers_by_itself: !stuck };
  if (isStateError(row)) return { row, answers, page: true, rule };
  if (!someone_waiting)
    return { row, answers, page: false, rule: 'With time_bounded: false, only a state error pages.' };
  if (row === 'core_not_ready' && paged_at !== undefined && now.getTime() - Date.parse(paged_at) < HOUR_MS) {
    return { row, answers, page: false, rule: `${rule} It paged less than an hour ago.` };
  }
  return { row, answers, page: stuck, rule };
}

function isStateError(row: AlertRow): boolean {
  return row === 'state' || row === 'stale_input';
}

function reading(
  { row, scheduled, slot, streak }: Failure,
  definition: RunnerDefinition | undefined,
  now: Date,
): Reading {
  const stoppedAfter = definition?.alerts.stopped_after ?? Infinity;
  const inARow: Reading = [
    true,
    `${streak} runs in a row failed or were refused, and stopped_after is ${stoppedAfter}.`,
  ];
  switch (row) {
    case 'state':
      return [true, 'A state error pages, even in quiet hours.'];
    case 'stale_input':
      return [true, 'A stale input is a state error, which pages even in quiet hours.'];
    case 'kill_switch':
      return [true, 'A tripped kill switch pages.'];
    case 'budget':
      return [true, 'A spent budget pages.'];
    case 'liveness':
    case 'productivity':
      return [true, `A failed ${row} check pages.`];
    case 'core_not_ready':
      return [true, 'A model or a state store that is not ready pages once, and is then silent for an hour.'];
    case 'tool':
    case 'tool_not_ready':
      if (streak >= stoppedAfter) return inARow;
      return [false, `A tool's failure is logged until ${stoppedAfter} runs in a row have failed or were refused.`];
    case 'model':
    case 'unknown':
      if (streak >= stoppedAfter) return inARow;
      if (scheduled && definition && msToNextRun(definition, slot, now) > definition.alerts.page_within * 1000) {
        return [true, 'A scheduled run failed, and the next one is further off than page_within.'];
      }
      return [false, `A failure is logged while the next run may mend it, until ${stoppedAfter} in a row have failed.`];
    case 'dead_letters':
      return [false, 'Dead letters over their depth or age are logged until the next drain.'];
    case 'dead_letters_stuck':
      return [true, 'Dead letters that are still over their depth or age after a drain page.'];
    case 'disk':
      return [true, 'A filling disk pages, since a full one stops everything, pages too.'];
    case 'monitor':
      return [true, 'A failing monitor pages.'];
    case 'past_outage':
      return [false, 'An outage that was over when it was discovered is logged.'];
    case 'blind':
      return [true, 'A production monitor that has been unknown or degraded for blind_after pages.'];
  }
}

function msToNextRun({ schedule, timezone, period }: RunnerDefinition, slot: Failure['slot'], now: Date): number {
  if (schedule === undefined) return period === undefined ? Infinity : period * 1000;
  // A ping may come a little before its own slot.
  const after = Math.max(now.getTime(), slot ? Date.parse(slot) : 0);
  return nextSlot(parseSchedule(schedule, timezone), after) - now.getTime();
}
