import { NO_IDS, type LoggedEvent, type Runner } from '#libs/contracts';
import type { Projection } from '../projection';

export type RunnerRow = Omit<Runner, 'last_run'>;

function idsOf(event: LoggedEvent): readonly string[] {
  switch (event.type) {
    case 'runner.saved':
    case 'runner.removed':
    case 'runner.paused':
    case 'runner.resumed':
      return [event.subject];
    case 'run.queued':
    case 'run.skipped':
      return event.data.slot === null ? NO_IDS : [event.subject];
    default:
      return NO_IDS;
  }
}

function evolve(runner: RunnerRow | null, event: LoggedEvent): RunnerRow | null {
  switch (event.type) {
    case 'runner.saved': {
      const { runner: name, revision, definition, file, next_slot } = event.data;
      const { title = null, schedule = null, timezone } = definition;
      const state = runner?.state ?? 'active';
      return {
        id: name,
        name,
        title,
        state,
        revision,
        file,
        schedule,
        timezone,
        next_slot,
        ping_url: null,
        definition,
      };
    }
    case 'runner.removed':
      return null;
    case 'runner.paused':
      return runner && { ...runner, state: 'paused', next_slot: null };
    case 'runner.resumed':
      return runner && { ...runner, state: 'active', next_slot: event.data.next_slot };
    case 'run.queued':
    case 'run.skipped':
      return runner && { ...runner, next_slot: event.data.next_slot ?? null };
    default:
      return runner;
  }
}

export const runners: Projection<RunnerRow> = { name: 'runners', initial: null, idsOf, evolve };
