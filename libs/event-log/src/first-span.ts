import type { NewEvent } from '#libs/contracts';
import type { Span, Tracer } from '#libs/platform';

/** These come by the thousand, and no run or notice descends from one. */
const ROUTINE = /^attempts\.|^monitor\.state_changed$|\.saved$/;

/** The root of the trace that an event with no cause begins, such as a slot's run or a monitor's outage. */
export function firstSpan(spans: Tracer, { type, subject, data, traceparent }: NewEvent): Span | undefined {
  if (traceparent !== undefined || ROUTINE.test(type)) return undefined;
  const { run_id, slot } = data as { run_id?: string; slot?: string | null };
  const attributes = { 'midwatch.subject': subject, 'midwatch.run.id': run_id, 'midwatch.slot': slot };
  return spans.enter(`append ${type}`, undefined, { attributes });
}
