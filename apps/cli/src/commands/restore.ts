import { resolve } from 'node:path';
import { refuseNewer, restoreBackup, verifyBackup, type Header, type Restored } from '#libs/backups';
import { dataFolder, loadEmbedded } from '#libs/embedded';
import { CONTEXT, describeDatabase, explained, outsideServers, printSecretHint, type Outside } from '../backup-store';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { withWaitingLine } from '../output/progress';
import { note, printResult } from '../output/streams';
import { count, forShell, seconds } from '../output/text';

export async function restore(path: string, options: Options & { printSecret?: boolean }): Promise<void> {
  const file = resolve(path);
  const outside = options.printSecret ? undefined : outsideServers(options);
  const dir = dataFolder(options.data);
  let restored: Restored;
  try {
    // The whole file is read before anything is made or started.
    const header = await withWaitingLine('Checking the backup', verifyBackup(file));
    const { secret } = header.credentials;
    if (options.printSecret) return printResult(options, { secret }, secret);
    refuseNewer(file, header);
    const restoring = outside ? restoreOutside(outside, file, header) : restoreFolder(dir, file, header);
    restored = await withWaitingLine(`Restoring ${count(header.position, 'event')}`, restoring);
  } catch (error) {
    throw explained(error);
  }
  const next = outside
    ? `They are in ${describeDatabase(outside)}. Start the services.`
    : `Start it with \`midwatch up --data ${forShell(dir)}\`.`;
  printResult(options, restored, [...describe(restored), next].join('\n'));
  note(
    `warning: Everything since ${seconds(restored.taken_at)} is forgotten. Idempotency keys and output keys that were ` +
      'taken since are free again, so that work can be repeated, and spend since then counts against no budget. ' +
      'Tokens and probers that were revoked since work again.',
  );
}

async function restoreOutside({ url, secret }: Outside, file: string, { credentials }: Header): Promise<Restored> {
  if (secret !== credentials.secret) {
    throw new Failure(
      EXIT.usage,
      `MIDWATCH_SECRET is not the backup's, which its secrets, probers and ping URLs need.\n${printSecretHint(file)}`,
    );
  }
  const { STREAM_KINDS: kinds } = await import('#libs/host');
  return restoreBackup({ url, file, kinds });
}

async function restoreFolder(dir: string, file: string, { credentials }: Header): Promise<Restored> {
  const [{ recordedPids, withDatabaseAlone }, { STREAM_KINDS: kinds }] = await Promise.all([
    loadEmbedded(),
    import('#libs/host'),
  ]);
  if (recordedPids(dir).up !== undefined)
    throw new Failure(EXIT.failed, `Midwatch is running on ${dir}. Stop it, or restore into a new folder with --data.`);
  return withDatabaseAlone(dir, CONTEXT, (url, folder) => {
    const { secret, token = folder.stored.token, feed_password = folder.stored.feed_password } = credentials;
    // In this order, a crash leaves an empty installation with other credentials, and never a full one without its own.
    return restoreBackup({ url, file, kinds, beforeCommit: () => folder.remember({ secret, token, feed_password }) });
  });
}

function describe(restored: Restored): string[] {
  const ended: [number, string, string][] = [
    [restored.lost_runs, 'unfinished run', 'lost, with no retry'],
    [restored.runners_with_skipped_slots, 'runner', 'missed slots skipped'],
    [restored.uncertain_outputs, 'pending output', 'uncertain; see `midwatch outputs`'],
    [restored.uncertain_notices, 'pending notice', 'uncertain; only pages are sent again'],
    [restored.parked_dead_letters, 'dead letter', 'parked; see `midwatch dead-letters`'],
    [restored.left_out.length, 'table', `left out, as not Midwatch's: ${restored.left_out.join(', ')}`],
  ];
  return [
    `Restored ${count(restored.events, 'event')}, as of ${seconds(restored.taken_at)}.`,
    ...ended.filter(([number]) => number > 0).map(([number, noun, fate]) => `  ${count(number, noun)}: ${fate}`),
  ];
}
