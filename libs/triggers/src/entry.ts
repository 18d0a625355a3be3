// An event's entry in the queue. Its stream and the queue's read model share this fold.
import {
  NO_IDS,
  type Fact,
  type QueuedEvent,
  type QueueStatus,
  type RunStatus,
  type StartedRun,
  type StreamKind,
} from '#libs/contracts';

export interface Entry extends QueuedEvent {
  /** That of the runs that it starts. */
  depth: number;
}

const ACTIVE: RunStatus[] = ['queued', 'running'];
const FAILED: RunStatus[] = ['failed', 'timed_out', 'lost', 'refused'];

export function hasFailed({ status }: StartedRun): boolean {
  return FAILED.includes(status);
}

function statusOf(runs: StartedRun[]): QueueStatus {
  if (runs.some(({ status }) => ACTIVE.includes(status))) return 'processing';
  return runs.some(hasFailed) ? 'failed' : 'done';
}

export function entryIdsOf(event: Fact): readonly string[] {
  switch (event.type) {
    case 'event.matched':
    case 'event.retried':
      return [String(event.data.position)];
    case 'run.started':
    case 'run.skipped':
    case 'run.refused':
    case 'run.deduplicated':
    case 'run.cancelled':
    case 'runner.completed':
      return event.data.event_position === undefined ? NO_IDS : [String(event.data.event_position)];
    default:
      return NO_IDS;
  }
}

export function evolveEntry(entry: Entry | null, event: Fact): Entry | null {
  if (event.type === 'event.matched') {
    const { runs, ...matched } = event.data;
    const queued = runs.map((run): StartedRun => ({ ...run, status: 'queued' }));
    return { ...matched, subject: event.subject, retries: 0, runs: queued, status: 'processing' };
  }
  if (!entry) return null;
  const runs = entry.runs.map((run) => evolveRun(run, event));
  return { ...entry, runs, status: statusOf(runs), retries: entry.retries + (event.type === 'event.retried' ? 1 : 0) };
}

function evolveRun(run: StartedRun, event: Fact): StartedRun {
  const reaching = (run_id: string, status: RunStatus): StartedRun =>
    run_id === run.run_id ? { ...run, status } : run;
  switch (event.type) {
    case 'event.retried': {
      const again = event.data.runs.find(({ runner }) => runner === run.runner);
      return again ? { ...again, status: 'queued' } : run;
    }
    case 'run.started':
      return reaching(event.data.run_id, 'running');
    case 'run.skipped':
    case 'run.deduplicated':
      return reaching(event.data.run_id, 'skipped');
    case 'run.refused':
      return reaching(event.data.run_id, 'refused');
    case 'run.cancelled':
      return reaching(event.data.run_id, 'cancelled');
    case 'runner.completed':
      return reaching(event.data.run_id, event.data.status);
    default:
      return run;
  }
}

/** Only an event that started a run has one. Its id is the event's position. */
export const entryStream: StreamKind<Entry | null> = {
  name: 'queue_entry',
  initial: null,
  idsOf: entryIdsOf,
  evolve: evolveEntry,
  isWorthCaching: (entry) => entry?.status === 'processing',
};
