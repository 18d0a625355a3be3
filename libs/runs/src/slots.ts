import { LIMITS, derivedId, type NewEvent, type Overlap, type Read } from '#libs/contracts';
import { admit, skipped, type Candidate } from './admission';
import { evolveRunner, runnerStream, type RunnerState } from './runner';
import { nextSlot, parseSchedule, type Schedule } from './schedule';

/** Missed slots that do not run each get a record, up to this many. One more record stands for all the older ones. */
const SKIPS_LISTED = 100;

interface TakeSlots {
  runner: string;
  /** Slots before this time passed while no scheduler was at work. */
  missedBefore: number;
}

const iso = (ms: number): string => new Date(ms).toISOString();

/** Takes a runner's missed slots, or else its one next slot that is due. The timer stays due while there are more. */
export function takeSlots(read: Read, command: TakeSlots, now: Date): NewEvent[] {
  const runner = read(runnerStream, command.runner);
  if (runner.next_slot === null || runner.schedule === null) return [];
  const due = Date.parse(runner.next_slot);
  if (due > now.getTime()) return [];

  const schedule = parseSchedule(runner.schedule, runner.timezone);
  const missedThrough = Math.min(command.missedBefore - 1, now.getTime());
  if (due <= missedThrough) return catchUp(read, runner, schedule, due, missedThrough, now);
  return admit(read, runner, candidate(runner, due, nextSlot(schedule, due)), runner.overlap ?? 'skip');
}

function catchUp(
  read: Read,
  state: RunnerState,
  schedule: Schedule,
  from: number,
  through: number,
  now: Date,
): NewEvent[] {
  const { catch_up, overlap } = state;
  const slots = newestSlots(schedule, from, through, catch_up === 'all' ? LIMITS.catchUpSlots : SKIPS_LISTED);
  const oldest = slots[0] as number;
  const after = nextSlot(schedule, through);

  const events: NewEvent[] = [];
  let runner = state;
  const record = (decided: NewEvent[]): void => {
    events.push(...decided);
    runner = decided.reduce(evolveRunner, runner);
  };
  if (oldest > from) record([skippedStretch(runner, from, oldest, 'missed while Midwatch was down')]);
  slots.forEach((slot, index) => {
    const next = slots[index + 1] ?? after;
    const run = candidate(runner, slot, next);
    // Slots that are made up together would all but one be skipped or replaced, so they queue.
    const inTurn: Overlap = overlap === 'allow' ? 'allow' : 'queue';
    if (catch_up === 'all') record(admit(read, runner, run, inTurn));
    else if (catch_up === 'latest' && next > now.getTime()) record(admit(read, runner, run, overlap ?? 'skip'));
    else record([skipped(runner, run, `missed while Midwatch was down (catch_up: ${catch_up})`)]);
  });
  return events;
}

/** The last `count` slots from `from`, which is one, through `through`. Its cost does not grow with the downtime. */
function newestSlots(schedule: Schedule, from: number, through: number, count: number): number[] {
  for (let span = count * 1000; ; span *= 2) {
    const whole = through - span < from;
    const slots: number[] = [];
    let slot = whole ? from : nextSlot(schedule, through - span);
    for (; slot <= through; slot = nextSlot(schedule, slot)) slots.push(slot);
    if (whole || slots.length >= count) return slots.slice(-count);
  }
}

function candidate(runner: RunnerState, slot: number, next: number): Candidate {
  return { run_id: derivedId('run', runner.name, slot), trigger: 'cron', slot: iso(slot), next_slot: iso(next) };
}

function skippedStretch(runner: RunnerState, from: number, until: number, why: string): NewEvent {
  return skipped(
    runner,
    candidate(runner, from, until),
    `every slot from this one until ${iso(until)}: ${why}`,
    iso(until),
  );
}

/** Records the slots that are due and not yet taken, before a change makes the runner forget them. */
export function abandonDueSlots(runner: RunnerState, why: string, now: Date): NewEvent[] {
  if (runner.next_slot === null || runner.schedule === null || Date.parse(runner.next_slot) > now.getTime()) return [];
  const schedule = parseSchedule(runner.schedule, runner.timezone);
  const from = Date.parse(runner.next_slot);
  // The newest gets a record of its own, which makes it the runner's `last_slot`.
  const [newest = from] = newestSlots(schedule, from, now.getTime(), 1);
  return [
    ...(newest > from ? [skippedStretch(runner, from, newest, why)] : []),
    skipped(runner, candidate(runner, newest, nextSlot(schedule, newest)), why),
  ];
}

/** The first slot from now on. It is never one that was taken already, even if this clock is behind. */
export function firstSlot(runner: RunnerState, schedule: string | null, timezone: string, now: Date): string | null {
  if (schedule === null) return null;
  const after = Math.max(now.getTime(), runner.last_slot === null ? 0 : Date.parse(runner.last_slot));
  return iso(nextSlot(parseSchedule(schedule, timezone), after));
}
