import { DateTime } from 'luxon';
import type { OnCall, Rotation } from '#libs/contracts';

const DAY_SECONDS = 86_400;

/** A rotation's channels in the order in which a page reaches them: whoever is on call, and then each next member. */
export function callOrder(rotation: Rotation, now: Date): string[] {
  const { members, overrides = [], timezone } = rotation;
  const instant = (local: string): Date => DateTime.fromISO(local, { zone: timezone }).toJSDate();
  const override = overrides.findLast(({ from, to }) => instant(from) <= now && now < instant(to));
  const first = handOffs(rotation, now) % members.length;
  const inTurn = [...members.slice(first), ...members.slice(0, first)];
  // The member who is stood in for is away, and so comes last.
  return [...new Set(override ? [override.member, ...inTurn.slice(1), ...inTurn.slice(0, 1)] : inTurn)];
}

export function onCall(name: string, rotation: Rotation, now: Date): OnCall {
  const { members, overrides = [], timezone, escalate_after = null } = rotation;
  const [on_call = '', ...rest] = callOrder(rotation, now);
  const edges = overrides
    .flatMap(({ from, to }) => [from, to])
    .map((local) => DateTime.fromISO(local, { zone: timezone }).toJSDate());
  // Who is on call changes only at an override's edge, or within one round of hand-offs after now or after an edge.
  const until = [now, ...edges.filter((edge) => edge > now)]
    .flatMap((time) => [time, ...members.map((_, turn) => startOfTurn(rotation, handOffs(rotation, time) + turn + 1))])
    .sort((a, b) => a.getTime() - b.getTime())
    .find((time) => callOrder(rotation, time)[0] !== on_call);
  const escalates_to = escalate_after === null ? [] : rest;
  return {
    rotation: name,
    on_call,
    until: until?.toISOString() ?? null,
    escalates_to,
    escalate_after,
    members,
    timezone,
  };
}

function startOfTurn({ start, every, timezone }: Rotation, turn: number): Date {
  const length = every % DAY_SECONDS === 0 ? { days: (turn * every) / DAY_SECONDS } : { seconds: turn * every };
  return DateTime.fromISO(start, { zone: timezone }).plus(length).toJSDate();
}

/** A turn of whole days ends at the same time on the wall clock, whatever the clocks did in between. */
function handOffs({ start, every, timezone }: Rotation, now: Date): number {
  const began = DateTime.fromISO(start, { zone: timezone });
  const [unit, length] =
    every % DAY_SECONDS === 0 ? (['days', every / DAY_SECONDS] as const) : (['seconds', every] as const);
  const passed = DateTime.fromJSDate(now, { zone: timezone }).diff(began, unit).get(unit);
  return Math.max(Math.floor(passed / length), 0);
}
