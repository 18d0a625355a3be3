// Each type in CHECK_TRAITS has a folder of its name here: `keys.ts` exports `keys` and `description`, and `perform.ts`
// exports `perform`.
import { createRequire } from 'node:module';
import { CHECK_TYPES, type Check } from '#libs/contracts';
import type { Kind } from '#libs/file-keys';
import type { Trial } from './trial';

/** Resolves when its check passes, and throws the reason when it does not. */
type Perform = (trial: Trial, keys: unknown) => Promise<void>;

interface CheckKeys {
  keys: Kind;
  description: string;
}

const load = createRequire(__filename);

/** All are loaded at the start, so that loading one never counts towards a check's time. */
export const PERFORMERS = Object.fromEntries(
  CHECK_TYPES.map((type) => [type, (load(`./${type}/perform`) as { perform: Perform }).perform]),
) as Record<keyof Check, Perform>;

/** Loaded on demand, since a prober has no use for the validator. */
export function checkKeys(type: keyof Check): CheckKeys {
  return load(`./${type}/keys`) as CheckKeys;
}

/** The URL of a canary, which is checked as that of an `http` check is. */
export function canaryUrl(): Kind {
  return (load('./shared-keys') as typeof import('./shared-keys')).plainUrl;
}
