import { isDeepStrictEqual } from 'node:util';
import type { Evidence } from '../evidence';
import type { Findings } from './events';

/** The log has every position in order. The broker has the same, and so had a reader who followed it all along. */
export function* feed({ log, feed, followed }: Evidence): Findings {
  const gap = log.findIndex(({ position }, index) => position !== index + 1);
  if (gap >= 0) yield `the log has position ${log[gap]?.position} in place of ${gap + 1}`;
  for (const [name, copy] of Object.entries({ "the broker's stream": feed, 'the HTTP feed': followed })) {
    const differs = log.findIndex((event, index) => !isDeepStrictEqual(event, copy[index]));
    if (differs >= 0) yield `at position ${differs + 1}, ${name} has ${copy[differs]?.id ?? 'nothing'}, unlike the log`;
    else if (copy.length > log.length) yield `${name} has ${copy.length} events, and the log ${log.length}`;
  }
}

/** Read models and snapshots that are rebuilt from the log equal the live ones. */
export function* replay({ replay }: Evidence): Findings {
  if (!replay.some(({ name, rows }) => name === 'snapshots' && rows > 0)) yield 'no snapshot was compared';
  for (const { name, differences, examples } of replay) {
    if (differences > 0) yield `${name} differs in ${differences} rows, such as ${examples.join(', ')}`;
  }
}
