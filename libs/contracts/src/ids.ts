import { createHash } from 'node:crypto';

/** An id that derives from its causes, so that a redelivery or a second replica arrives at the same one. */
export function derivedId(prefix: string, ...causes: (string | number)[]): string {
  return `${prefix}_${createHash('sha256').update(JSON.stringify(causes)).digest('hex').slice(0, 24)}`;
}
