import { NO_IDS, type Fact, type NewEvent, type RunnerDefinition, type StreamKind } from '#libs/contracts';
import { cadenceOf, type Timing } from './cadence';

export interface Rules extends Timing {
  graceMs: number;
  post_only: boolean;
}

/** A run that has started and not finished. */
export interface Started {
  run_id: string;
  revision: number;
  slot: string | null;
  rid?: string;
  at: number;
  deadline: number;
  /** Whether it fails at its deadline. A later finish ends the watch on it. */
  watched: boolean;
}

type Hold = 'paused' | 'killed' | 'frozen';

/** What is expected of an external job. Times are in milliseconds since the epoch. */
export interface Watch {
  runner: string;
  revision: number;
  /** Null unless it is an external job now. */
  rules: Rules | null;
  /** What stops it, as `isStopped` sees it. It is kept here too, since the timer depends on it. */
  holds: Hold[];
  /** Every slot through this time is accounted for. */
  after: number;
  /** Oldest first. */
  started: Started[];
  /** How many runs it has had, which numbers the next. */
  runs: number;
  last_run: string | null;
  /** Whether a ping filled the last slot. If so, one at an odd hour is a run by hand, and no sign of a wrong zone. */
  onTime: boolean;
  /** What its pings have suggested since one was last on time. */
  hint: string | null;
}

const initial: Watch = {
  runner: '',
  revision: 0,
  rules: null,
  holds: [],
  after: 0,
  started: [],
  runs: 0,
  last_run: null,
  onTime: false,
  hint: null,
};

function idsOf(event: Fact): readonly string[] {
  switch (event.type) {
    case 'runner.saved':
    case 'runner.removed':
    case 'runner.paused':
    case 'runner.resumed':
    case 'runner.killed':
    case 'runner.revived':
    case 'runner.frozen':
    case 'runner.unfrozen':
    case 'run.observed':
    case 'ping.puzzled':
      return [event.subject];
    case 'run.skipped':
    case 'runner.completed':
      return event.data.trigger === 'ping' ? [event.subject] : NO_IDS;
    default:
      return NO_IDS;
  }
}

export function evolveWatch(watch: Watch, event: NewEvent, time: number): Watch {
  switch (event.type) {
    case 'runner.saved': {
      const { runner, revision, definition } = event.data;
      const rules = rulesOf(definition);
      const saved = { ...watch, runner, revision, rules };
      return sameTiming(watch.rules, rules) ? saved : afresh(saved, time);
    }
    case 'runner.removed':
      return { ...watch, rules: null, holds: [] };
    case 'runner.paused':
      return held(watch, 'paused');
    case 'runner.killed':
      return held(watch, 'killed');
    case 'runner.frozen':
      return held(watch, 'frozen');
    case 'runner.resumed':
      return released(watch, 'paused', time);
    case 'runner.revived':
      return released(watch, 'killed', time);
    case 'runner.unfrozen':
      return released(watch, 'frozen', time);
    case 'run.skipped':
      return { ...counted(watch, event.data.slot), onTime: false };
    case 'run.observed':
      return observed(watch, event, time);
    case 'runner.completed':
      return completed(watch, event, time);
    case 'ping.puzzled':
      return { ...watch, hint: event.data.hint };
    default:
      return watch;
  }
}

function rulesOf({
  external,
  schedule,
  timezone,
  period,
  grace = 0,
  post_only = false,
}: RunnerDefinition): Rules | null {
  if (!external) return null;
  const periodMs = schedule === undefined && period !== undefined ? period * 1000 : null;
  return { schedule: schedule ?? null, timezone, periodMs, graceMs: grace * 1000, post_only };
}

function sameTiming(a: Timing | null, b: Timing | null): boolean {
  return a?.schedule === b?.schedule && a?.timezone === b?.timezone && a?.periodMs === b?.periodMs;
}

/** Slots before this time are not made up, and one that an early ping has filled stays filled. */
function afresh(watch: Watch, time: number): Watch {
  return { ...watch, after: Math.max(watch.after, time), onTime: false, hint: null };
}

function held(watch: Watch, hold: Hold): Watch {
  return watch.holds.includes(hold) ? watch : { ...watch, holds: [...watch.holds, hold] };
}

function released(watch: Watch, hold: Hold, time: number): Watch {
  return afresh({ ...watch, holds: watch.holds.filter((other) => other !== hold) }, time);
}

function counted(watch: Watch, slot: string | null): Watch {
  return { ...watch, runs: watch.runs + 1, after: Math.max(watch.after, slot === null ? 0 : Date.parse(slot)) };
}

function observed(watch: Watch, { data }: NewEvent<'run.observed'>, at: number): Watch {
  const { run_id, revision, slot, rid, missed } = data;
  if (missed) return { ...counted(watch, slot), onTime: false };
  const run = { run_id, revision, slot, rid, at, deadline: at + (watch.rules?.graceMs ?? 0), watched: true };
  const filled = slot === null ? {} : { onTime: true, hint: null };
  return { ...counted(watch, slot), ...filled, started: [...watch.started, run], last_run: run_id };
}

function completed(watch: Watch, { data }: NewEvent<'runner.completed'>, time: number): Watch {
  const run = watch.started.find(({ run_id }) => run_id === data.run_id);
  const others = watch.started.filter((other) => other !== run);
  const byPing = run !== undefined && data.status !== 'cancelled' && time <= run.deadline;
  if (!byPing) return { ...watch, started: others };

  // Only the newest start stays watched, and only through a success that names another run.
  const spared = data.status === 'succeeded' && run.rid !== undefined ? newestStart(watch, run, time) : undefined;
  const started = others.map((other) => (other === spared ? other : { ...other, watched: false }));
  return { ...watch, started, after: watch.rules?.periodMs ? Math.max(watch.after, time) : watch.after };
}

/** A finish that had no start begins and ends its run at once, and is no start itself. */
function newestStart({ started }: Watch, finished: Started, time: number): Started | undefined {
  return started.findLast((run) => run !== finished || run.at < time);
}

/** The rules in force, unless nothing is expected of the job for now. */
export function activeRules(watch: Watch): Rules | null {
  return watch.holds.length === 0 ? watch.rules : null;
}

/** The first slot that is not accounted for. */
export function expectedSlot(watch: Watch): number | null {
  const rules = activeRules(watch);
  return (rules && cadenceOf(rules, watch.after)?.(watch.after)) ?? null;
}

/** The first moment at which something is overdue. The started runs of a stopped job are due at once, to be let go. */
function dueAt(watch: Watch): string | null {
  const rules = activeRules(watch);
  const slot = expectedSlot(watch);
  const deadlines = watch.started.map(({ at, deadline }) => (rules ? deadline + 1 : at));
  if (rules && slot !== null) deadlines.push(slot + rules.graceMs + 1);
  return deadlines.length === 0 ? null : new Date(Math.min(...deadlines)).toISOString();
}

export const watchStream: StreamKind<Watch> = {
  name: 'watch',
  initial,
  idsOf,
  evolve: (watch, event) => evolveWatch(watch, event, Date.parse(event.time)),
  dueAt,
};
