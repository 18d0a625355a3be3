import { builtinKeys } from '#libs/builtins';
import type { Builtin, BuiltinSettings } from '#libs/contracts';
import { isMap, type Place } from '#libs/file-keys';

/** Checks a runbook's `with`, given or not, and fills in its defaults. `place` is that of `with` itself. */
export function checkBuiltinSettings(builtin: Builtin, settings: unknown, place: Place): BuiltinSettings | undefined {
  if (builtin !== 'noop') return builtinKeys(builtin).read(settings, place) as BuiltinSettings | undefined;
  const given = settings ?? {};
  if (!isMap(given) || Object.keys(given).length > 0) place.refuse('noop has no settings.', 'Remove "with".');
  return undefined;
}
