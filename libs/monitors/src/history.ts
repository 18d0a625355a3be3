// A revision's slots: those whose windows have closed, as a checkpoint, and the open ones, as a tail.
import type { MonitorState, ProbeAttempt, SlotVerdict } from '#libs/contracts';
import { firstOpenSlot, placeOf, type Rules } from './rules';
import { verdictOf, withMark, type Marks } from './slot';

/** The start of an outage that an earlier revision left open. */
export const BEFORE_SLOTS = -1;

interface Streaks {
  failing: number;
  passing: number;
  /** The first slot of the outage that is open. */
  down: number | null;
}

export interface History extends Streaks {
  rules: Rules;
  /** How many slots are in the checkpoint. The streaks are those at its end, and `last` is its last slot. */
  closed: number;
  last: Marks;
  tail: Marks[];
}

export interface Outage {
  from: number;
  confirmed: number;
  /** The first of the passing slots that resolved it. */
  until: number | null;
}

export interface Reading {
  state: MonitorState;
  /** The newest slot that is decided or closed, or -1. */
  slot: number;
  marks: Marks;
  /** Those that are open at the checkpoint or later, oldest first. */
  outages: Outage[];
}

export function newHistory(rules: Rules, isDown: boolean): History {
  return { rules, failing: 0, passing: 0, down: isDown ? BEFORE_SLOTS : null, closed: 0, last: '', tail: [] };
}

function step(streaks: Streaks, { confirm, recover }: Rules, slot: number, verdict: SlotVerdict): void {
  streaks.failing = verdict === 'failing' ? streaks.failing + 1 : 0;
  streaks.passing = verdict === 'passing' ? streaks.passing + 1 : 0;
  if (streaks.failing >= confirm) streaks.down ??= slot - confirm + 1;
  if (streaks.passing >= recover) streaks.down = null;
}

/** Folds the slots that are closed at `time` into the checkpoint. A silence of any length is one step. */
export function closeWindows(history: History, time: number): History {
  const { rules, closed, tail } = history;
  const count = firstOpenSlot(rules, time) - closed;
  if (count <= 0) return history;
  const next = { ...history, closed: closed + count, last: tail[count - 1] ?? '', tail: tail.slice(count) };
  for (let index = 0; index < Math.min(count, tail.length + 1); index++)
    step(next, rules, closed + index, verdictOf(rules, tail[index] ?? ''));
  return next;
}

export function withAttempt(history: History, attempt: ProbeAttempt): History {
  const { rules, failing, passing, down, closed, last } = history;
  const index = attempt.slot - closed;
  const tail = history.tail.slice();
  while (tail.length <= index) tail.push('');
  tail[index] = withMark(rules, tail[index] as Marks, placeOf(rules, attempt.probe), attempt);
  // Spelled out, because a spread here was among the largest costs of an arrival.
  return { rules, failing, passing, down, closed, last, tail };
}

/** Goes on from the checkpoint through the tail. */
export function readingOf({ rules, failing, passing, down, closed, last, tail }: History): Reading {
  const streaks: Streaks = { failing, passing, down };
  const outages: Outage[] = down === null ? [] : [{ from: down, confirmed: down, until: null }];
  let newest = -1;
  let decided: SlotVerdict | undefined;
  let verdict: SlotVerdict = 'undecided';
  for (let index = 0; index < tail.length; index++) {
    const slot = closed + index;
    if (index === 0 || tail[index] !== tail[index - 1]) verdict = verdictOf(rules, tail[index] as Marks);
    const wasDown = streaks.down !== null;
    step(streaks, rules, slot, verdict);
    if (!wasDown && streaks.down !== null) outages.push({ from: streaks.down, confirmed: slot, until: null });
    if (wasDown && streaks.down === null) (outages.at(-1) as Outage).until = slot - rules.recover + 1;
    if (verdict === 'undecided') continue;
    newest = index;
    decided = verdict;
  }
  const state = stateOf(decided ?? verdictOf(rules, last), streaks.down !== null);
  return { state, slot: closed + newest, marks: newest < 0 ? last : (tail[newest] as Marks), outages };
}

function stateOf(newest: SlotVerdict, isDown: boolean): MonitorState {
  if (newest === 'undecided') return 'unknown';
  return isDown ? 'failing' : newest === 'passing' ? 'healthy' : 'degraded';
}
