import { open, type FileHandle } from 'node:fs/promises';
import { ApiError } from '#libs/client';
import { messageOf } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { withProgressBar, type ShowProgress } from '../output/progress';
import { printResult } from '../output/streams';
import { count } from '../output/text';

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
