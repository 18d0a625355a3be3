import { rmSync } from 'node:fs';
import { open, rename, stat, type FileHandle } from 'node:fs/promises';
import { ArchiveReader, type End } from '#libs/archive-file';
import { ApiError } from '#libs/client';
import { messageOf, type Erased } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { withProgressBar, type ShowProgress } from '../output/progress';
import { note, printResult } from '../output/streams';
import { count } from '../output/text';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const POSITION = /^\{"kind":"event","position":(\d+)/;

export async function exportArchive(file: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const { bytes, records, sha256 } = await writeWhole(file, (handle) =>
    withProgressBar((show) => save(client.exportArchive(), handle, show)),
  );
  const sentence = `Wrote ${count(records, 'record')} to ${file}, in ${count(bytes, 'byte')}.`;
  printResult(options, { file, bytes, records, sha256 }, sentence);
}

/** It reads what it writes, so an archive that was damaged on its way is never kept. */
async function save(
  chunks: AsyncIterable<Uint8Array>,
  handle: FileHandle,
  show: ShowProgress,
): Promise<End & { bytes: number }> {
  let bytes = 0;
  async function* written(): AsyncGenerator<Buffer> {
    for await (const chunk of chunks) {
      await handle.writeFile(chunk);
      bytes += chunk.length;
      yield chunk as Buffer;
    }
  }
  const reader = new ArchiveReader(written());
  for await (const records of reader.records()) {
    const position = POSITION.exec(records.at(-1) ?? '')?.[1];
    if (position !== undefined) show('exporting', Number(position), reader.header?.head ?? 0);
  }
  return { ...(reader.end as End), bytes };
}

/** The file appears, or replaces the one that is there, only once it is whole and on the disk. */
async function writeWhole<T>(file: string, write: (handle: FileHandle) => Promise<T>): Promise<T> {
  const cannotWrite = (reason: string): Failure =>
    new Failure(EXIT.failed, `Cannot write ${file}: ${reason}\nName a file in a folder that you can write.`);
  if ((await stat(file).catch(() => undefined))?.isFile() === false) throw cannotWrite('it is not a regular file.');
  const partial = `${file}.${process.pid}.partial`;
  const abandon = (signal: NodeJS.Signals): void => {
    rmSync(partial, { force: true });
    process.kill(process.pid, signal);
  };
  const handle = await open(partial, 'wx', 0o600).catch((error: unknown) => {
    throw cannotWrite(messageOf(error));
  });
  for (const signal of SIGNALS) process.once(signal, abandon);
  try {
    const result = await write(handle);
    await handle.sync();
    await rename(partial, file);
    return result;
  } catch (error) {
    throw (error as NodeJS.ErrnoException).syscall ? cannotWrite(messageOf(error)) : error;
  } finally {
    for (const signal of SIGNALS) process.off(signal, abandon);
    await handle.close();
    rmSync(partial, { force: true });
  }
}

export async function importArchive(file: string, options: Options): Promise<void> {
  const cannotRead = (reason: string): Failure =>
    new Failure(EXIT.failed, `Cannot read ${file}: ${reason}\nName a file that \`midwatch export\` wrote.`);
  const handle = await open(file).catch((error: unknown) => Promise.reject(cannotRead(messageOf(error))));
  try {
    const found = await handle.stat();
    if (found.isDirectory()) throw cannotRead('it is a folder.');
    const client = await clientFor(options);
    const imported = await withProgressBar((show) =>
      client.importArchive(chunksOf(handle, found.size, show), ({ step, done, total }) => show(step, done, total)),
    );
    const { runners, monitors, runs, events, repeated } = imported;
    const sentence = repeated
      ? `${file} was imported already, so nothing changed.`
      : `Imported ${count(runners, 'runner')}, ${count(monitors, 'monitor')} and ${count(runs, 'run')}, in ` +
        `${count(events, 'event')}. All are paused: apply your settings and secrets, then \`midwatch resume NAME\`.`;
    printResult(options, imported, sentence);
  } catch (error) {
    if (!(error instanceof ApiError) || ![400, 413, 422].includes(error.problem.status)) throw error;
    throw new Failure(EXIT.invalid, `${file}: ${error.problem.detail}\nNothing was imported.`);
  } finally {
    await handle.close();
  }
}

async function* chunksOf(handle: FileHandle, size: number, show: ShowProgress): AsyncGenerator<Buffer> {
  let sent = 0;
  for await (const chunk of handle.createReadStream({ autoClose: false }) as AsyncIterable<Buffer>) {
    yield chunk;
    sent += chunk.length;
    show('verifying', sent, Math.max(size, sent));
  }
}

export async function erase(name: string, options: Options & { yes?: boolean }): Promise<void> {
  if (!options.yes) {
    const warning = `This removes ${name} and all of its history, and cannot be undone`;
    throw new Failure(EXIT.usage, `${warning}. To go ahead, run \`midwatch erase ${name} --yes\`.`);
  }
  const client = await clientFor(options);
  const erased = await withProgressBar((show) =>
    client.erase(name, ({ step, done, total }) => show(step, done, total)),
  );
  const sentence = `Erased ${name}: ${count(erased.erased, 'event')} gone, and ${erased.rewritten} more rewritten.`;
  printResult(options, erased, sentence);
  for (const warning of warningsOf(erased)) note(`warning: ${warning}`);
}

function warningsOf({ name, mentions, mentioned_at, streams_cleared }: Erased): string[] {
  const kept =
    `"${name}" is still a word in ${count(mentions, 'event')}, as part of something else, such as another runner's ` +
    `command or file. See position ${mentioned_at.join(', ')} of the log.`;
  const waiting = "The broker's streams still have it, until a relay runs. Check that one does: `midwatch doctor`.";
  return [...(mentions > 0 ? [kept] : []), ...(streams_cleared ? [] : [waiting])];
}
