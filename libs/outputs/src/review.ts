// What people do with outputs. A repeat of a decision appends nothing.
import { INSTALLATION, Refusal, type ItemStatus, type NewEvent, type OutputStatus, type Read } from '#libs/contracts';
import { apply, contentOf, envelopeOf, namesOf } from './apply';
import { findOutput, outputStream, readOutput, type OutputState, type RunOutputState } from './output';

export interface Review {
  output_ids: string[];
  by: string;
}

interface PostWorkItem {
  /** It derives from the item's key if there is one. */
  output_id: string;
  title: string;
  body: string;
  key: string;
  by: string;
}

export function approveOutputs(read: Read, { output_ids, by }: Review): NewEvent[] {
  const rule = { verb: 'approved', from: ['held'], done: ['applying', 'applied', 'failed', 'uncertain'] } as const;
  return open(read, output_ids, rule).flatMap((output): NewEvent[] => [
    { type: 'output.approved', ...envelopeOf(output), data: { ...namesOf(output), by } },
    ...apply(read, contentOf(output), output.traceparent),
  ]);
}

/** It also gives up on a write that did not go through. */
export function rejectOutputs(read: Read, { output_ids, by }: Review): NewEvent[] {
  const rule = { verb: 'rejected', from: ['held', 'failed', 'uncertain'], done: ['rejected'] } as const;
  return open(read, output_ids, rule).map((output) => ({
    type: 'output.rejected',
    ...envelopeOf(output),
    data: { ...namesOf(output), by },
  }));
}

export function retryOutputs(read: Read, { output_ids, by }: Review): NewEvent[] {
  const rule = { verb: 'sent again', from: ['failed', 'uncertain'], done: ['applying', 'applied'] } as const;
  return open(read, output_ids, rule).flatMap((output): NewEvent[] => [
    { type: 'output.retried', ...envelopeOf(output), data: { ...namesOf(output), by } },
    ...apply(read, contentOf(output), output.traceparent),
  ]);
}

interface Rule {
  verb: string;
  from: readonly OutputStatus[];
  done: readonly OutputStatus[];
}

/** Those that the decision changes. One that it cannot apply to refuses them all. */
function open(read: Read, ids: string[], { verb, from, done }: Rule): RunOutputState[] {
  // Reading every stream before the first refusal loads them all in one round trip.
  for (const id of ids) findOutput(read, id);
  return [...new Set(ids)]
    .map((id) => readOutput(read, id))
    .filter((output: OutputState): output is RunOutputState => {
      const { output_id, status } = output.summary;
      if (from.includes(status)) return true;
      if (done.includes(status)) return false;
      throw new Refusal('conflict', `${output_id} is ${status}, so it cannot be ${verb}. Nothing was changed.`);
    });
}

export function setItemStatus(
  read: Read,
  { output_id, item_status, by }: { output_id: string; item_status: ItemStatus; by: string },
): NewEvent[] {
  const { summary } = readOutput(read, output_id);
  const { target, status, run_id, runner } = summary;
  if (summary.item_status === null) {
    const why = `${output_id} is a ${target} that is ${status}.`;
    throw new Refusal('conflict', `${why} Only an applied output that Midwatch keeps has an item status.`);
  }
  if (summary.item_status === item_status) return [];
  const data = { output_id, run_id, runner, target, item_status, by };
  return [{ type: 'output.updated', subject: runner ?? INSTALLATION, data }];
}

export function postWorkItem(read: Read, item: PostWorkItem): NewEvent[] {
  if (read(outputStream, item.output_id)) return [];
  const data = { run_id: null, runner: null, target: 'work_item', ...item } as const;
  return [{ type: 'work_item.created', subject: INSTALLATION, data }];
}
