import type { NewEvent, Read } from '#libs/contracts';
import { runbookStream } from '#libs/runs';
import { healthStream, warningKey } from './health';

const NOTICE_MS = 14 * 86_400_000;

/** Warns once for each credential and date. */
export function warnOfExpiry(read: Read, runner: string, now: Date): NewEvent[] {
  const runbook = read(runbookStream, runner);
  if (!runbook || runbook.removed) return [];
  const { definition } = runbook;
  const { warned } = read(healthStream, runner);
  return (definition.credentials ?? []).flatMap(({ name, expires, owner, rotate = null }): NewEvent[] => {
    if (expires === undefined || Date.parse(expires) - now.getTime() > NOTICE_MS) return [];
    if (warned.includes(warningKey(name, expires))) return [];
    const data = { runner, credential: name, expires, owner: owner ?? definition.owner ?? null, rotate };
    return [{ type: 'credential.expiring', subject: runner, data }];
  });
}
