import type { Builtin, BuiltinSettings } from '#libs/contracts';
import { isMap, type Kind, type Place } from '#libs/file-keys';
import { dedupe } from './dedupe';
import { http } from './http';
import { recurringCharges } from './recurring-charges';
import { rollup } from './rollup';
import { sync } from './sync';

/** The keys under `with`, for each built-in that has any. */
export const BUILTIN_KEYS: Record<Exclude<Builtin, 'noop'>, Kind> = {
  http,
  sync,
  dedupe,
  rollup,
  recurring_charges: recurringCharges,
};

/** Checks a runbook's `with`, given or not, and fills in its defaults. `place` is that of `with` itself. */
export function checkBuiltinSettings(builtin: Builtin, settings: unknown, place: Place): BuiltinSettings | undefined {
  if (builtin !== 'noop') return BUILTIN_KEYS[builtin].read(settings, place) as BuiltinSettings | undefined;
  const given = settings ?? {};
  if (!isMap(given) || Object.keys(given).length > 0) place.refuse('noop has no settings.', 'Remove "with".');
  return undefined;
}
