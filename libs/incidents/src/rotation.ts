import { DateTime } from 'luxon';
import type { Rotation } from '#libs/contracts';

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

/** A turn of whole days ends at the same time on the wall clock, whatever the clocks did in between. */
function handOffs({ start, every, timezone }: Rotation, now: Date): number {
  const began = DateTime.fromISO(start, { zone: timezone });
  const [unit, length] =
    every % DAY_SECONDS === 0 ? (['days', every / DAY_SECONDS] as const) : (['seconds', every] as const);
  const passed = DateTime.fromJSDate(now, { zone: timezone }).diff(began, unit).get(unit);
  return Math.max(Math.floor(passed / length), 0);
}
