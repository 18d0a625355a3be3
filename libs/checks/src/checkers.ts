// What checkers and those who watch them agree on.
import { wholeNumberVariable } from '#libs/platform';

/** The contact that every checker makes, whatever its pools. */
export const ANY_CHECKER = 'checker';

export function checkerOf(pool: string): string {
  return `checker/${pool}`;
}

/** A checker that has made no contact for this long is silent. */
export function silenceLimitMs(): number {
  return wholeNumberVariable('MIDWATCH_CHECKER_SILENCE_MS', 60_000, 1000, 86_400_000);
}

export function contactEveryMs(): number {
  return Math.min(4000, silenceLimitMs() / 4);
}
