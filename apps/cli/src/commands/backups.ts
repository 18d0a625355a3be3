import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { BadBackup, refuseNewer, restoreBackup, takeBackup, verifyBackup } from '#libs/backups';
import type { Header, Restored, Taken } from '#libs/backups';
import { dataFolder, loadEmbedded, type Context } from '#libs/embedded';
import { Outage } from '#libs/event-log';
import { isRemote } from '../connection';
import { EXIT, Failure } from '../failure';
import { forShell } from '../new-files';
import type { Options } from '../options';
import { note, printResult } from '../output/streams';
import { count, seconds } from '../output/text';
import { onSignals } from '../up/signals';

const CONTEXT: Context = { env: process.env, say: note };

interface Outside {
  url: string;
  secret: string;
}

export async function backup(path: string, options: Options): Promise<void> {
  const file = resolve(path);
  const outside = outsideServers(options);
  // A signal must not leave half a file behind.
  const interruption = new AbortController();
  const { signal } = interruption;
  const stopListening = onSignals(
    () => interruption.abort(),
    () => process.exit(EXIT.failed),
  );
  const taking = outside
    ? takeBackup(outside.url, { secret: outside.secret }, file, signal)
    : backUpFolder(dataFolder(options.data), file, signal);
  const taken = await taking.finally(stopListening).catch((error: unknown) => {
    throw signal.aborted
      ? new Failure(EXIT.failed, 'The backup was interrupted, and nothing was written.')
      : explained(error);
  });
  printResult(options, taken, `Backed up ${count(taken.events, 'event')} to ${file}`);
  note("It holds the installation's secret, so keep it as you would a password.");
}

async function backUpFolder(dir: string, file: string, signal: AbortSignal): Promise<Taken> {
  const { readStored, recordedPids, databaseUrl, withDatabaseAlone } = await loadEmbedded();
  const stored = readStored(dir);
  if (!stored || !existsSync(join(dir, 'postgres')))
    throw new Failure(EXIT.unreachable, `There is no Midwatch installation in ${dir}. Check --data.`);
  const { secret, token, feed_password } = stored;
  const take = (url: string): Promise<Taken> => takeBackup(url, { secret, token, feed_password }, file, signal);
  return recordedPids(dir).up === undefined ? withDatabaseAlone(dir, CONTEXT, take) : take(databaseUrl(stored));
}

export async function restore(path: string, options: Options & { printSecret?: boolean }): Promise<void> {
  const file = resolve(path);
  const outside = options.printSecret ? undefined : outsideServers(options);
  const dir = dataFolder(options.data);
  let restored: Restored;
  try {
    // The whole file is read before anything is made or started.
    const header = await verifyBackup(file);
    const { secret } = header.credentials;
    if (options.printSecret) return printResult(options, { secret }, secret);
    refuseNewer(file, header);
    restored = await (outside ? restoreOutside(outside, file, header) : restoreFolder(dir, file, header));
  } catch (error) {
    throw explained(error);
  }
  const next = outside ? 'Start the services.' : `Start it with \`midwatch up --data ${forShell(dir)}\`.`;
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

/** The servers that `serve` would use. Undefined means a data folder. */
function outsideServers(options: Options): Outside | undefined {
  const { DATABASE_URL: url, MIDWATCH_SECRET: secret, MIDWATCH_DATA: data } = process.env;
  if (options.data !== undefined) return undefined;
  if (url && secret && !data) return { url, secret };
  if (isRemote(options)) {
    throw new Failure(
      EXIT.usage,
      "The API never hands out the installation's secret, so MIDWATCH_URL will not do. Pass --data DIR, or set DATABASE_URL and MIDWATCH_SECRET.",
    );
  }
  if (!url || data) return undefined;
  throw new Failure(
    EXIT.usage,
    `DATABASE_URL is set, and MIDWATCH_SECRET is not. Set it, or pass --data DIR for a local installation.\n${printSecretHint('FILE')}`,
  );
}

function printSecretHint(file: string): string {
  return `\`midwatch restore ${forShell(file)} --print-secret\` prints the one in a backup.`;
}

function explained(error: unknown): unknown {
  if (error instanceof BadBackup) return new Failure(EXIT.invalid, error.message);
  return error instanceof Outage ? new Failure(EXIT.unreachable, `${error.message}\nNothing was changed.`) : error;
}
