import type { EndStatus, LoggedEvent, Output } from '#libs/contracts';
import { eventAt, parseEvent, statesOf, type Sql } from '#libs/event-log';
import { outputId, outputStream, showOutput } from '#libs/outputs';

/** The run whose end started this one. */
export interface Parent {
  run_id: string;
  runner: string;
  status: EndStatus;
  summary: string | null;
  error: string | null;
  /** Those of its last attempt, as they stand when the child starts. */
  outputs: Output[];
}

export interface Cause {
  event: Omit<LoggedEvent, 'traceparent'>;
  parent: Parent | null;
}

/** Reads the event that started a run. The run holds only its position, so no payload is stored twice. */
export async function causeAt(sql: Sql, position: number): Promise<Cause | undefined> {
  const stored = await eventAt(sql, position);
  if (!stored) return undefined;
  const logged = parseEvent(stored);
  const { traceparent, ...event } = logged;
  return { event, parent: logged.type === 'runner.completed' ? await parentIn(sql, logged) : null };
}

async function parentIn(sql: Sql, { data }: LoggedEvent<'runner.completed'>): Promise<Parent> {
  const { run_id, runner, status, summary, error, attempt, staged = 0 } = data;
  const ids = Array.from({ length: staged }, (_, index) => outputId(run_id, attempt, index));
  const outputs = staged === 0 ? [] : await statesOf(sql, outputStream, ids);
  return { run_id, runner, status, summary, error, outputs: outputs.flatMap((one) => (one ? showOutput(one) : [])) };
}
