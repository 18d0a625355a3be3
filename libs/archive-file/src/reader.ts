import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { Readable, pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { ARCHIVE_LIMITS, Refusal } from '#libs/contracts';
import { END_PREFIX, damaged, notAnArchive, parseHeader, type End, type Header } from './format';

const NEWLINE = 10;

type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** Reads an archive in bounded memory. Nothing that it gives may be relied on until it has ended without an error. */
export class ArchiveReader {
  header: Header | undefined;
  /** Set once the checksum has been confirmed. */
  end: End | undefined;

  constructor(private readonly chunks: Chunks) {}

  /** The records, as JSON texts, some at a time. */
  async *records(): AsyncGenerator<string[]> {
    const hash = createHash('sha256');
    let records = 0;
    let end: string | undefined;
    for await (const block of wholeLines(inflate(this.chunks))) {
      if (end !== undefined) throw damaged('goes on after its end');
      if (!isUtf8(block)) throw this.header ? damaged('is not UTF-8') : notAnArchive();
      const lines = block.toString('utf8', 0, block.length - 1).split('\n');
      this.header ??= parseHeader(lines.shift() as string);
      if (lines.at(-1)?.startsWith(END_PREFIX)) end = lines.pop();
      hash.update(end === undefined ? block : block.subarray(0, block.length - Buffer.byteLength(end) - 1));
      records += lines.length;
      yield lines;
    }
    if (!this.header) throw notAnArchive();
    if (end === undefined) throw damaged('is cut short');
    const expected: End = { kind: 'end', records, sha256: hash.digest('hex') };
    if (end !== JSON.stringify(expected)) throw damaged('does not match its checksum, so it was altered');
    this.end = expected;
  }
}

async function* inflate(chunks: Chunks): AsyncGenerator<Buffer> {
  const { bytes, inflation, freeBytes } = ARCHIVE_LIMITS;
  const gunzip = createGunzip({ chunkSize: 64 * 1024 });
  // An error at either end comes out of the loop below.
  pipeline(Readable.from(chunks, { objectMode: false }), gunzip, () => undefined);
  let inflated = 0;
  try {
    for await (const chunk of gunzip as AsyncIterable<Buffer>) {
      inflated += chunk.length;
      if (inflated > bytes) throw tooLarge(`An archive may inflate to at most ${bytes} bytes.`);
      if (inflated > freeBytes + inflation * gunzip.bytesWritten)
        throw tooLarge(`An archive may inflate to at most ${inflation} times its size.`);
      yield chunk;
    }
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith('Z_')) throw error;
    if (inflated === 0 && (gunzip.bytesWritten === 0 || message.includes('header check'))) throw notAnArchive();
    throw damaged(code === 'Z_BUF_ERROR' ? 'is cut short' : `is damaged (${message})`);
  }
}

/** Blocks that each end with a line break. */
async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let begun: Buffer[] = [];
  let length = 0;
  let isFirst = true;
  for await (const chunk of chunks) {
    const first = chunk.indexOf(NEWLINE);
    length += first < 0 ? chunk.length : first;
    if (length > ARCHIVE_LIMITS.lineBytes)
      throw tooLarge(`A line of an archive may have at most ${ARCHIVE_LIMITS.lineBytes} bytes.`);
    const cut = chunk.lastIndexOf(NEWLINE) + 1;
    if (cut > 0) {
      yield Buffer.concat([...begun, chunk.subarray(0, cut)]);
      [begun, length, isFirst] = [[], chunk.length - cut, false];
    }
    begun.push(chunk.subarray(cut));
  }
  if (length > 0 && !isFirst) throw damaged('ends in the middle of a line');
}

function tooLarge(limit: string): Refusal {
  return new Refusal('too_large', `${limit} Import a file as \`midwatch export\` wrote it.`);
}
