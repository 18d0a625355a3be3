import { isKept, type EventData, type NewEvent, type Output, type Read } from '#libs/contracts';
import { gateStream } from '#libs/runs';
import { outputStream, WHEN_UNFROZEN, type RunOutputState } from './output';

type OfOutput = EventData['output.sent'];
type Applicable = OfOutput & Pick<Output, 'title' | 'body' | 'key'>;

/** An output's events carry the trace of the run that staged it. */
export function envelopeOf({ origin, traceparent }: RunOutputState): { subject: string; traceparent: string } {
  return { subject: origin.runner, traceparent };
}

export function namesOf({ origin: { run_id, runner }, summary: { output_id, target } }: RunOutputState): OfOutput {
  return { output_id, run_id, runner, target };
}

export function contentOf(output: RunOutputState): Applicable {
  return { ...namesOf(output), title: output.summary.title, body: output.body, key: output.summary.key };
}

export function isFrozen(read: Read, runner: string): boolean {
  return read(gateStream, runner).frozen !== null;
}

/** What follows an output's acceptance. A kept one is applied in that same commit; for any other, its timer is due. */
export function apply(read: Read, output: Applicable, traceparent: string): NewEvent[] {
  const { output_id, run_id, runner, target, title, body, key } = output;
  const names = { output_id, run_id, runner, target };
  if (isFrozen(read, runner)) return [{ type: 'output.paused', subject: runner, traceparent, data: names }];
  if (!isKept(target)) return [];
  return [{ type: `${target}.created`, subject: runner, traceparent, data: { ...names, title, body, key } }];
}

/** Lets a write go on that waited for its runner to be unfrozen. */
export function resumeOutput(read: Read, id: string): NewEvent[] {
  const output = read(outputStream, id) as RunOutputState | null;
  if (output?.due_at !== WHEN_UNFROZEN || isFrozen(read, output.origin.runner)) return [];
  return [
    { type: 'output.resumed', ...envelopeOf(output), data: namesOf(output) },
    ...apply(read, contentOf(output), output.traceparent),
  ];
}
