import { derivedId, Refusal, TRIGGER_LIMITS, type LoggedEvent, type NewEvent, type Read } from '#libs/contracts';
import { runnerStream, triggerByEvent } from '#libs/runs';
import { depthBelow } from './depth';
import { entryStream, hasFailed } from './entry';
import type { Match } from './listeners';

interface MatchEvent {
  event: LoggedEvent;
  matches: Match[];
}

function canStart(read: Read, { runner }: Match): boolean {
  const { status, external } = read(runnerStream, runner);
  return status !== 'absent' && !external;
}

/** Starts an event's runs, all in one commit and only once. */
export function matchEvent(read: Read, { event, matches }: MatchEvent): NewEvent[] {
  const { position, type, subject, time } = event;
  const depth = depthBelow(read, event);
  // The refusal of a run that was too deep must not itself start one, to be refused in turn.
  if (depth === undefined || depth > TRIGGER_LIMITS.depth + 1 || read(entryStream, String(position))) return [];

  const runs = matches
    .filter((match) => canStart(read, match))
    .map((match) => ({ ...match, run_id: derivedId('run', match.runner, 'event', position, time) }));
  if (runs.length === 0) return [];
  return [
    { type: 'event.matched', subject, data: { position, type, time, depth, runs } },
    ...runs.flatMap((run) => triggerByEvent(read, { ...run, event_position: position, depth })),
  ];
}

/** Starts again those of an event's runs that failed or were refused, and no other. */
export function retryEvent(read: Read, { position, by }: { position: number; by: string }): NewEvent[] {
  const entry = read(entryStream, String(position));
  const failed = entry?.runs.filter(hasFailed) ?? [];
  if (failed.length === 0 && entry?.status === 'processing' && entry.retries > 0) return [];
  if (!entry || failed.length === 0)
    throw new Refusal('conflict', `No run of event ${position} has failed, so there is nothing to retry.`);

  const runs = failed
    .filter((run) => canStart(read, run))
    .map(({ runner, trigger, run_id }) => ({ runner, trigger, run_id: derivedId('run', run_id, 'retry') }));
  if (runs.length === 0) {
    const names = failed.map(({ runner }) => runner).join(', ');
    throw new Refusal('conflict', `Midwatch no longer runs ${names}. Apply its runbook again, and retry.`);
  }
  return [
    { type: 'event.retried', subject: entry.subject, data: { position, runs, by } },
    ...runs.flatMap((run) => triggerByEvent(read, { ...run, event_position: position, depth: entry.depth, by })),
  ];
}
