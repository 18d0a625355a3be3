// What a simulation must know ahead of its time.
import type { LoggedEvent, RunnerDefinition } from '#libs/contracts';
import type { Stretch } from '#libs/pings';
import { PRODUCTIVITY, VERDICT_KEYS, patched, type Edits } from './edits';

export const SURVEYED = [
  'downtime.noticed',
  'checks.interrupted',
  'monitor.saved',
  'runner.saved',
  'retention.attempts_expired',
] as const;

/** A downtime is recorded only at its end, and nothing may be judged in it. */
export class Survey {
  /** The monitors whose attempts are judged again. The others keep the outages that were recorded. */
  readonly monitors = new Set<string>();
  /** The runners whose productivity is judged again, each with its longest window in milliseconds. */
  readonly runners = new Map<string, number>();
  readonly ingestDown: Stretch[] = [];
  readonly checkerDown: Stretch[] = [];
  /** Retention has deleted the attempts before this time. */
  expiredUntil = -Infinity;
  private readonly leads = new Map<string, number>();

  constructor(
    private readonly edits: Edits,
    private readonly since: number,
  ) {
    for (const [name, patch] of edits.monitor) if (VERDICT_KEYS.some((key) => patch.has(key))) this.monitors.add(name);
    for (const [name, patch] of edits.runner) if (patch.has(PRODUCTIVITY)) this.runners.set(name, 0);
  }

  get isNeeded(): boolean {
    return this.monitors.size + this.runners.size > 0;
  }

  /** How long before the period the simulation starts, so that each streak that reaches into it is whole. */
  get leadMs(): number {
    return [...this.leads.values()].reduce((most, lead) => Math.max(most, lead), 0);
  }

  see({ type, subject, time, data }: LoggedEvent): void {
    if (type === 'downtime.noticed' || type === 'checks.interrupted') {
      const stretch = { from: Date.parse(data.from), until: Date.parse(data.until) };
      (type === 'downtime.noticed' ? this.ingestDown : this.checkerDown).push(stretch);
    } else if (type === 'retention.attempts_expired') {
      if (this.monitors.size > 0) this.expiredUntil = Math.max(this.expiredUntil, Date.parse(data.until));
    } else if (type === 'monitor.saved' && this.monitors.has(subject)) {
      const leads = [data.definition, patched(data.definition, this.edits.monitor.get(subject))].map(
        ({ confirm, recover, interval, window, blind_after }) =>
          (confirm + recover + 2) * interval + window + blind_after,
      );
      // The revisions that were replaced before the period have no part in it.
      const others = Date.parse(time) <= this.since ? 0 : (this.leads.get(subject) ?? 0);
      this.leads.set(subject, Math.max(others, Math.ceil(1000 * Math.max(...leads))));
    } else if (type === 'runner.saved' && this.runners.has(subject)) {
      const windowMs = ({ health }: RunnerDefinition): number => 1000 * (health?.productivity?.window ?? 0);
      const windows = [data.definition, patched(data.definition, this.edits.runner.get(subject))].map(windowMs);
      this.runners.set(subject, Math.max(this.runners.get(subject) ?? 0, ...windows));
    }
  }
}

/** The first moment after the downtime that `time` is in, if it is in one. */
export function backAt(stretches: Stretch[], time: number): number | undefined {
  const down = stretches.findLast(({ from, until }) => from < time && time <= until);
  return down && down.until + 1;
}
