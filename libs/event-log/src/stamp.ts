import { LIMITS, NAME, Refusal, mapStrings, storable, type Fact, type NewEvent } from '#libs/contracts';
import { traceOf } from '#libs/platform';

/** How JSON writes a NUL or a lone surrogate, which PostgreSQL cannot give back. */
const UNSTORABLE = /\\u(0000|d[89a-f])/;

/** Makes a decision's event fit to store. What it throws fails that command alone. */
export function stamp(event: NewEvent, time: string, trace: string | undefined): { fact: Fact; json: string } {
  const { type, subject } = event;
  let { data } = event;
  let json = JSON.stringify(data);
  if (UNSTORABLE.test(json)) {
    data = mapStrings(data, storable);
    json = JSON.stringify(data);
  }
  if (json.length * 3 > LIMITS.eventBytes && Buffer.byteLength(json) > LIMITS.eventBytes) {
    throw new Refusal('too_large', `A ${type} event may hold at most ${LIMITS.eventBytes} bytes.`);
  }
  if (!NAME.test(subject)) throw new Error(`The subject of a ${type} event is not a name.`);
  return { fact: { type, subject, data, time, traceparent: event.traceparent ?? trace ?? traceOf() } as Fact, json };
}
