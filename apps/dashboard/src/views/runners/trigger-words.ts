import type { RunnerDefinition } from '#libs/contracts';
import { duration } from '../../ui/format';

/** The runners whose chains start each runner. */
export function parentsIn(definitions: RunnerDefinition[]): Map<string, string[]> {
  const parents = new Map<string, string[]>();
  for (const { runner, chain } of definitions) {
    for (const child of new Set([...(chain?.on_complete ?? []), ...(chain?.on_error ?? [])]))
      parents.set(child, [...(parents.get(child) ?? []), runner]);
  }
  return parents;
}

export function triggerWords(
  { schedule, timezone, period, on = [], external }: RunnerDefinition,
  parents: string[] = [],
): string {
  const triggers = [
    schedule &&
      schedule.replace(/^@/, '') + (timezone === 'UTC' || schedule.startsWith('@every') ? '' : ` (${timezone})`),
    period && `every ${duration(period)}`,
    ...on.map(({ event }) => `on ${event}`),
    ...parents.map((parent) => `after ${parent}`),
  ].filter(Boolean);
  return (external ? 'pings ' : '') + (triggers.join(', ') || 'by hand');
}
