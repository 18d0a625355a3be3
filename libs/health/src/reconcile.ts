import type { NewEvent, Read } from '#libs/contracts';
import { freezeRunner, isStopped, runbookStream, runnerStream } from '#libs/runs';
import { healthStream } from './health';

interface Counts {
  runner: string;
  revision: number;
  source: number;
  destination: number;
}

/** When a runner's counts are next compared: a full interval after the last time, or after it became active. */
export function reconcileDue(read: Read, runner: string): number {
  const rules = read(runbookStream, runner)?.definition.reconcile;
  if (!rules || isStopped(read, runner)) return Infinity;
  const times = [read(runnerStream, runner).active_since, read(healthStream, runner).reconciled_at];
  return Math.max(...times.map((time) => (time ? Date.parse(time) : 0))) + rules.every * 1000;
}

/** Drift is a state error, so it freezes the runner. */
export function recordCounts(read: Read, { runner, revision, source, destination }: Counts, now: Date): NewEvent[] {
  const runbook = read(runbookStream, runner);
  if (runbook?.revision !== revision || reconcileDue(read, runner) > now.getTime()) return [];
  const tolerance = runbook.definition.reconcile?.tolerance ?? 0;
  const symptom = `drift: the source has ${source} and the destination has ${destination}; the tolerance is ${tolerance}`;
  return [
    { type: 'runner.reconciled', subject: runner, data: { runner, source, destination } },
    ...(Math.abs(source - destination) > tolerance ? freezeRunner(read, { runner, symptom }) : []),
  ];
}
