import { BUILTIN_LIMITS, type Item } from '#libs/contracts';
import { Failure } from '../failure';
import { counted } from '../words';

export interface Table {
  items: Item[];
  /** Where an item is in its source, for a person: "row 7", "item 3" or its key. */
  nameOf: (index: number) => string;
  /** The names stay the same when other items come and go. */
  isKeyed?: boolean;
  /** The JSON document that the items were found in. */
  document?: unknown;
  notes: string[];
}

export function tooMany(): Failure {
  return new Failure(`The source has more than ${counted(BUILTIN_LIMITS.sourceItems, 'item')}. Split it.`);
}

export function tooLarge(name: string): Failure {
  return new Failure(`${name} is larger than ${BUILTIN_LIMITS.sourceBytes / 2 ** 20} MiB. Split it.`);
}
