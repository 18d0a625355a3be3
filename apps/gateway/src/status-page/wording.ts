import type { UptimePeriod, UptimeShare } from '#libs/contracts';
import type { PublicEntry } from '#libs/read-models';

export type State = PublicEntry['state'];

export const STATE_WORDS: Record<State, string> = {
  healthy: 'Healthy',
  degraded: 'Degraded',
  failing: 'Failing',
  unknown: 'Unknown',
  paused: 'Paused',
};

export const PERIOD_WORDS: Record<UptimePeriod, string> = { '24h': '24 hours', '30d': '30 days', '90d': '90 days' };

/** Safe in HTML and in XML, which has no way to write most control characters. */
export function escaped(text: string): string {
  return text
    .replace(/[\p{Cc}\uFFFE\uFFFF]/gu, ' ')
    .replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Rounded down, so that only a period with no downtime shows 100%. */
export function percent({ ratio }: UptimeShare): string {
  if (ratio === null) return 'no data';
  return ratio === 1 ? '100%' : `${(Math.floor(ratio * 10_000) / 100).toFixed(2)}%`;
}

export function duration(seconds: number): string {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${Math.ceil(seconds)} s`;
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)} h` : `${Math.round(minutes / 1440)} days`;
}

/** As in "1 Mar 2027, 09:30 UTC". */
export function moment(time: string | number): string {
  const [, day, month, year, clock = ''] = new Date(time).toUTCString().split(' ');
  return `${Number(day)} ${month} ${year}, ${clock.slice(0, 5)} UTC`;
}
