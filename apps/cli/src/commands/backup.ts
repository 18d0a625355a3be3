import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { takeBackup, type Taken } from '#libs/backups';
import { dataFolder, loadEmbedded } from '#libs/embedded';
import { CONTEXT, describeDatabase, explained, outsideServers } from '../backup-store';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { withWaitingLine } from '../output/progress';
import { note, printResult } from '../output/streams';
import { count } from '../output/text';
import { onSignals } from '../signals';

export async function backup(path: string, options: Options): Promise<void> {
  const file = resolve(path);
  const outside = outsideServers(options);
  const dir = dataFolder(options.data);
  // A signal must not leave half a file behind.
  const interruption = new AbortController();
  const { signal } = interruption;
  const stopListening = onSignals(
    () => interruption.abort(),
    () => process.exit(EXIT.failed),
  );
  const taking = outside
    ? takeBackup(outside.url, { secret: outside.secret }, file, signal)
    : backUpFolder(dir, file, signal);
  const taken = await withWaitingLine('Backing up', taking.finally(stopListening)).catch((error: unknown) => {
    throw signal.aborted
      ? new Failure(EXIT.failed, 'The backup was interrupted, and nothing was written.')
      : explained(error);
  });
  printResult(options, taken, `Backed up ${count(taken.events, 'event')} to ${file}`);
  note(`It is a copy of ${outside ? describeDatabase(outside) : `the installation in ${dir}`}.`);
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
