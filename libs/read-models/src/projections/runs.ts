import { NO_IDS, type LoggedEvent } from '#libs/contracts';
import { isOutputFact } from '#libs/outputs';
import type { Projection } from '../projection';

function idsOf(event: LoggedEvent): readonly string[] {
  switch (event.type) {
    case 'run.queued':
    case 'run.skipped':
    case 'run.observed':
    case 'run.refused':
    case 'run.deduplicated':
    case 'run.started':
    case 'run.requeued':
    case 'run.cancelled':
    case 'runner.completed':
    case 'attempt.outlived':
    case 'run.rated':
      return [event.data.run_id];
    case 'output.attempted':
      return NO_IDS;
    default:
      return isOutputFact(event) && event.data.run_id !== null ? [event.data.run_id] : NO_IDS;
  }
}

/**
 * The positions of each run's events, which a read folds into the run. A run has only a few, and storing a copy of
 * them instead would be a fifth of all that a run costs.
 */
export const runs: Projection<number[]> = {
  name: 'runs',
  initial: null,
  idsOf,
  evolve: (positions, { position }) => [...(positions ?? []), position],
};
