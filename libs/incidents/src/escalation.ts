// When an unacknowledged page goes to the next member, and when it is repeated.
import type { Paging } from '#libs/contracts';
import type { Route } from './routing';

type Turn = NonNullable<Paging['turn']>;

function escalatesAt({ level, since }: Turn, { channels, escalateMs }: Route): number {
  return escalateMs !== undefined && level + 1 < channels.length ? Date.parse(since) + escalateMs : Infinity;
}

export function turnEnds(turn: Turn, route: Route, repeatMs: number): string {
  return new Date(Math.min(escalatesAt(turn, route), Date.parse(turn.paged_at) + repeatMs)).toISOString();
}

/** The same turn while it lasts. After the last member, the repeat starts again with whoever is on call. */
export function nextTurn(turn: Turn | null, route: Route, repeatMs: number, now: Date): Turn {
  const paged_at = now.toISOString();
  const first = { level: 0, since: paged_at, paged_at };
  if (!turn) return first;
  if (turnEnds(turn, route, repeatMs) > paged_at) return turn;
  const escalation = escalatesAt(turn, route);
  if (escalation === Infinity) return first;
  return escalation <= now.getTime() ? { ...first, level: turn.level + 1 } : { ...turn, paged_at };
}
