import {
  cut,
  derivedId,
  NO_IDS,
  Refusal,
  type Fact,
  type Output,
  type OutputSummary,
  type Read,
  type StreamKind,
  type Target,
} from '#libs/contracts';
import { evolveSummary, isOutputFact, outputIdsOf, type OutputFact } from './summary';

/** The timer of an output that waits for `unfreeze`. It never falls due, and lets those that wait be found. */
export const WHEN_UNFROZEN = '9000-01-01T00:00:00.000Z';

export interface OutputState {
  summary: OutputSummary;
  body: string;
  /** Null for a work item that was posted to the API. */
  origin: Origin | null;
  traceparent: string;
  /** How many calls were begun: in all, and before a person last retried it. */
  attempt: number;
  retried_after: number;
  /** A call is under way, and `due_at` is its deadline. */
  calling: boolean;
  due_at: string | null;
}

interface Origin {
  run_id: string;
  runner: string;
  revision: number;
  pool: string;
  index: number;
}

/** An output that a run staged. */
export type RunOutputState = OutputState & { origin: Origin };

export function outputId(run_id: string, attempt: number, index: number): string {
  return derivedId('out', run_id, attempt, index);
}

function evolve(state: OutputState | null, event: Fact): OutputState | null {
  if (!isOutputFact(event)) return state;
  const summary = evolveSummary(state?.summary ?? null, event);
  if (!summary) return null;
  const evolved = { ...(state ?? begun(event)), summary, ...deliveryAfter(event, state?.attempt ?? 0) };
  return summary.status === 'applying' ? evolved : { ...evolved, calling: false, due_at: null };
}

function begun(event: OutputFact): Omit<OutputState, 'summary'> {
  const { data, time, traceparent } = event;
  const body = 'body' in data ? data.body : '';
  const origin =
    'index' in data
      ? { run_id: data.run_id, runner: data.runner, revision: data.revision, pool: data.pool, index: data.index }
      : null;
  return { body, origin, traceparent, attempt: 0, retried_after: 0, calling: false, due_at: time };
}

function deliveryAfter(event: OutputFact, attempt: number): Partial<OutputState> {
  switch (event.type) {
    case 'output.approved':
    case 'output.resumed':
      return { due_at: event.time };
    case 'output.retried':
      return { due_at: event.time, retried_after: attempt };
    case 'output.paused':
      return { due_at: WHEN_UNFROZEN };
    case 'output.attempted':
      return { attempt: event.data.attempt, calling: true, due_at: event.data.deadline };
    case 'output.deferred':
      return { calling: false, due_at: event.data.until };
    default:
      return {};
  }
}

export const outputStream: StreamKind<OutputState | null> = {
  name: 'output',
  initial: null,
  idsOf: outputIdsOf,
  evolve,
  dueAt: (state) => state?.due_at ?? null,
  isWorthCaching: (state) => state?.summary.status === 'applying',
};

export function keyId(runner: string, target: Target, key: string): string {
  return `${runner}/${derivedId(target, key)}`;
}

/** The output that has a key. Only one that is discarded takes none, so what was rejected does not come back. */
export const outputKeyStream: StreamKind<string | null> = {
  name: 'output_key',
  initial: null,
  idsOf: (event) =>
    event.type === 'output.staged' && event.data.status !== 'discarded'
      ? [keyId(event.subject, event.data.target, event.data.key)]
      : NO_IDS,
  evolve: (holder, event) => (event.type === 'output.staged' ? event.data.output_id : holder),
  isWorthCaching: () => false,
};

function noSuchOutput(id: string): Refusal {
  return new Refusal(
    'not_found',
    `There is no output ${JSON.stringify(cut(id, 100))}. \`midwatch outputs\` lists them.`,
  );
}

export function findOutput(read: Read, id: string): OutputState | null {
  return /^out_\w{1,64}$/.test(id) ? read(outputStream, id) : null;
}

export function readOutput(read: Read, id: string): OutputState {
  const output = findOutput(read, id);
  if (!output) throw noSuchOutput(id);
  return output;
}

export function showOutput({ summary, body }: OutputState): Output {
  return { ...summary, body };
}
