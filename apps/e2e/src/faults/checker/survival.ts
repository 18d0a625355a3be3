import type { Evidence } from '../evidence';
import { eventsOf, type Findings } from './events';

/** A service outlives its servers. It answers an outage as one, blames no event for it, and is healthy afterwards. */
export function* survival({ log, deaths, ailments, refusals }: Evidence): Findings {
  yield* deaths;
  yield* ailments;
  yield* refusals;
  for (const { data } of eventsOf(log, 'dead_letter.recorded')) {
    if (data.kind === 'message') yield `an event became a dead letter: ${data.reason}`;
  }
}
