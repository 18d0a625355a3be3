import { LIMITS, nestsDeeperThan, parseJson, whereJsonBreaks, type InputSource, type Unmet } from '#libs/contracts';
import type { Input } from './input';

/** The input as JSON, or undefined if it is not that. */
export function jsonOf({ text }: Input): unknown {
  try {
    const value = parseJson(text ?? '');
    return nestsDeeperThan(value, LIMITS.nesting) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** Any other text is handed over as it is. A `.json` file that does not parse is an export that failed. */
export function isBrokenJson({ file = '' }: InputSource, { text, binary }: Input): Unmet | undefined {
  if ((text === undefined && !binary) || !/\.json$/i.test(file)) return undefined;
  const reason = `the input ${file} is not JSON: ${faultOf(text)}. Mend it, or give it another ending`;
  return { precondition: 'input_schema', reason };
}

function faultOf(text: string | undefined): string {
  if (text === undefined) return 'it is not UTF-8';
  try {
    JSON.parse(text);
    return `it has more than ${LIMITS.nesting} levels`;
  } catch {
    return whereJsonBreaks(text);
  }
}

export function isTooOld({ changedAt }: Input, maxAgeSeconds: number, now: number): Unmet | undefined {
  if (changedAt === undefined)
    return { precondition: 'input_stale', reason: 'the input has no Last-Modified header, so its age is unknown' };
  const age = Math.floor((now - changedAt.getTime()) / 1000);
  if (age <= maxAgeSeconds) return undefined;
  return {
    precondition: 'input_stale',
    reason: `the input last changed at ${changedAt.toISOString()}, ${age} s ago, and max_age is ${maxAgeSeconds} s`,
  };
}
