import {
  INSTALLATION,
  NO_IDS,
  PING_LIMITS,
  Refusal,
  type NewEvent,
  type Read,
  type RunnerDefinition,
  type StreamKind,
} from '#libs/contracts';
import { applyDefinitions, runbookStream } from '#libs/runs';

const BY = 'the ping key';

/** The runners that pings created, and that no runbook has taken over. */
export const createdStream: StreamKind<string[]> = {
  name: 'created_by_ping',
  initial: [],
  idsOf: (event) => (event.type === 'runner.saved' || event.type === 'runner.removed' ? [INSTALLATION] : NO_IDS),
  evolve(names, event) {
    const others = names.filter((name) => name !== event.subject);
    const isCreated =
      event.type === 'runner.saved' && event.data.by === BY && others.length < PING_LIMITS.createdRunners;
    return isCreated ? [...others, event.subject] : others;
  },
};

/** All that a holder of the ping key can define: the protocol's defaults, under a name. */
export function runbookForSlug(runner: string): Record<string, unknown> {
  return { runner, external: true, period: '1d', grace: '1h' };
}

/** Saves an external job unless it exists. It never changes a runner that does. */
export function createByPing(read: Read, definition: RunnerDefinition, now: Date): NewEvent[] {
  const runbook = read(runbookStream, definition.runner);
  if (runbook && !runbook.removed) {
    if (runbook.definition.external) return [];
    throw new Refusal('conflict', 'ambiguous slug');
  }
  if (read(createdStream, INSTALLATION).length >= PING_LIMITS.createdRunners) {
    throw new Refusal(
      'too_many',
      `pings may create at most ${PING_LIMITS.createdRunners} runners: give this one a runbook`,
    );
  }
  return applyDefinitions(read, { runners: [{ definition, file: null }], remove: [], by: BY }, now);
}
