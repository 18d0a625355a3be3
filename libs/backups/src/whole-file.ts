import { randomBytes } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { open, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';

/** Writes a gzipped file that only its owner can read. It appears whole and durable, or not at all. */
export async function writeWhole(file: string, bytes: AsyncIterable<Buffer>, signal?: AbortSignal): Promise<void> {
  const draft = `${file}.${randomBytes(4).toString('hex')}.part`;
  const target = createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true });
  const closed = new Promise<void>((resolve) => target.once('close', resolve));
  try {
    // The fastest level, since it shares the processor with the installation.
    await pipeline(bytes, createGzip({ level: 1, chunkSize: 256 * 1024 }), target, { signal });
    await closed;
    await rename(draft, file);
  } catch (error) {
    await closed;
    await rm(draft, { force: true });
    throw error;
  }
  const folder = await open(dirname(file), 'r');
  await folder.sync().finally(() => folder.close());
}
