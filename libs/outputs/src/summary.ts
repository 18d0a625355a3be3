// How events change an output as people see it. Its stream, its read model and a run's view share this fold.
import { NO_IDS, type Fact, type OutputSummary } from '#libs/contracts';

const CREATED = [
  'insight.created',
  'work_item.created',
  'content_opportunity.created',
  'content_asset.created',
] as const;
const CHANGES = [
  'output.staged',
  'output.approved',
  'output.rejected',
  'output.paused',
  'output.resumed',
  'output.attempted',
  'output.deferred',
  'output.sent',
  'output.failed',
  'output.retried',
  'output.updated',
] as const;
const OF_CREATION = new Set<string>(CREATED);
const OF_OUTPUT = new Set<string>([...CREATED, ...CHANGES]);

type CreatedFact = Fact<(typeof CREATED)[number]>;
export type OutputFact = CreatedFact | Fact<(typeof CHANGES)[number]>;

export const CREATED_TYPES: readonly string[] = CREATED;

export function isOutputFact(event: Fact): event is OutputFact {
  return OF_OUTPUT.has(event.type);
}

export function isCreation(event: Fact): event is CreatedFact {
  return OF_CREATION.has(event.type);
}

export function outputIdsOf(event: Fact): readonly string[] {
  return isOutputFact(event) ? [event.data.output_id] : NO_IDS;
}

/** Null only if the event that began it is gone from the log. */
export function evolveSummary(output: OutputSummary | null, event: OutputFact): OutputSummary | null {
  if (event.type === 'output.staged') return begun(event);
  if (isCreation(event)) {
    const applied = { status: 'applied', reason: null, item_status: 'open', applied_at: event.time } as const;
    return { ...(output ?? begun(event)), ...applied };
  }
  return output && { ...output, ...changesOf(event) };
}

function begun({ data, time }: CreatedFact | Fact<'output.staged'>): OutputSummary {
  const { output_id, run_id, runner, target, title, key } = data;
  const standing =
    'status' in data
      ? { status: data.status, reason: data.reason ?? null, decided_by: null }
      : { status: 'applied' as const, reason: null, decided_by: data.by ?? null };
  const named = { output_id, run_id, runner, target, title, key };
  return { ...named, ...standing, item_status: null, staged_at: time, applied_at: null };
}

function changesOf(event: OutputFact): Partial<OutputSummary> {
  switch (event.type) {
    case 'output.approved':
      return { status: 'applying', decided_by: event.data.by };
    case 'output.rejected':
      return { status: 'rejected', decided_by: event.data.by };
    case 'output.paused':
      return { reason: `it waits for \`midwatch unfreeze ${event.subject}\`` };
    case 'output.resumed':
    case 'output.retried':
      return { status: 'applying', reason: null };
    case 'output.deferred':
      return { reason: event.data.reason };
    case 'output.sent':
      return { status: 'applied', reason: null, applied_at: event.time };
    case 'output.failed':
      return { status: event.data.status, reason: event.data.reason };
    case 'output.updated':
      return { item_status: event.data.item_status };
    default:
      return {};
  }
}
