import type { FileHandle } from 'node:fs/promises';
import { ArchiveReader, type End } from '#libs/archive-file';
import { clientFor } from '../connection';
import type { Options } from '../options';
import { withProgressBar, type ShowProgress } from '../output/progress';
import { printResult } from '../output/streams';
import { count } from '../output/text';
import { writeWhole } from '../whole-file';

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
