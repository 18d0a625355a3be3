import { createHash } from 'node:crypto';
import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import { ARCHIVE_LIMITS } from '#libs/contracts';
import type { End, Header } from './format';

const compress = promisify(gzip);

/** The bytes of an archive. Each page of records, which are JSON texts, becomes one member of the gzip file. */
export async function* writeArchive(
  header: Header,
  pages: AsyncIterable<string[]> | Iterable<string[]>,
): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  const hashed = (lines: string[]): Buffer => {
    const bytes = Buffer.from(`${lines.join('\n')}\n`);
    hash.update(bytes);
    return bytes;
  };
  yield await member(hashed([JSON.stringify(header)]));
  let records = 0;
  for await (const page of pages) {
    records += page.length;
    if (page.length > 0) yield await member(hashed(page));
  }
  const end: End = { kind: 'end', records, sha256: hash.digest('hex') };
  yield await member(Buffer.from(`${JSON.stringify(end)}\n`));
}

/** A job that printed one line a million times must not make its archive pass for a bomb. */
async function member(bytes: Buffer): Promise<Buffer> {
  const packed = await compress(bytes, { level: 4, chunkSize: 128 * 1024 });
  const isPlausible = packed.length * (ARCHIVE_LIMITS.inflation / 2) >= bytes.length;
  return isPlausible ? packed : compress(bytes, { strategy: constants.Z_HUFFMAN_ONLY });
}
