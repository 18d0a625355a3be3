import { NO_IDS, type LoggedEvent, type Run, type Runner } from '#libs/contracts';
import type { Projection } from '../projection';

export type RunnerRow = Omit<Runner, 'last_run' | 'state'> & { paused: boolean; killed: boolean; frozen: boolean };

export function runnerFrom({ paused, killed, frozen, ...runner }: RunnerRow, last_run: Run | null): Runner {
  const state = killed ? 'killed' : frozen ? 'frozen' : paused ? 'paused' : 'active';
  return { ...runner, state, last_run };
}

function idsOf(event: LoggedEvent): readonly string[] {
  switch (event.type) {
    case 'runner.saved':
    case 'runner.removed':
    case 'runner.paused':
    case 'runner.resumed':
    case 'runner.killed':
    case 'runner.revived':
    case 'runner.frozen':
    case 'runner.unfrozen':
      return [event.subject];
    case 'run.queued':
    case 'run.skipped':
      return event.data.trigger !== 'cron' ? NO_IDS : [event.subject];
    default:
      return NO_IDS;
  }
}

function evolve(runner: RunnerRow | null, event: LoggedEvent): RunnerRow | null {
  switch (event.type) {
    case 'runner.saved': {
      const { runner: name, revision, definition, file, next_slot } = event.data;
      const { title = null, schedule = null, timezone } = definition;
      const { paused = false, killed = false, frozen = false } = runner ?? {};
      return {
        id: name,
        name,
        title,
        paused,
        killed,
        frozen,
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
      return runner && { ...runner, paused: true, next_slot: null };
    case 'runner.resumed':
      return runner && { ...runner, paused: false, next_slot: event.data.next_slot };
    case 'runner.killed':
    case 'runner.revived':
      return runner && { ...runner, killed: event.type === 'runner.killed' };
    case 'runner.frozen':
    case 'runner.unfrozen':
      return runner && { ...runner, frozen: event.type === 'runner.frozen' };
    case 'run.queued':
    case 'run.skipped':
      return runner && { ...runner, next_slot: event.data.next_slot ?? null };
    default:
      return runner;
  }
}

export const runners: Projection<RunnerRow> = { name: 'runners', initial: null, idsOf, evolve };
