// A backup is one gzip stream of records, each a line of JSON. This is a stored format: add to it, and change nothing.
//   the header
//   {schema, table, columns}   begins a table
//   {bytes}                    and then that many bytes of its rows, in the text format of COPY
//   {sha256}                   the last record: the hash of all that came before it
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { messageOf } from '#libs/contracts';

export const FORMAT = 'midwatch-backup';
export const FORMAT_VERSION = 1;
const LONGEST_LINE = 1024 * 1024;

export interface Credentials {
  secret: string;
  /** These two are those of an installation under `up`. */
  token?: string;
  feed_password?: string;
}

export interface Header {
  format: typeof FORMAT;
  version: number;
  /** The version of Midwatch that wrote it. */
  midwatch: string;
  taken_at: string;
  /** The log's head. */
  position: number;
  /** The migrations that made the schema which its rows fit. */
  migrations: string[];
  credentials: Credentials;
}

export interface Table {
  /** Null is the connection's default schema, which may have another name where it is restored. */
  schema: string | null;
  table: string;
  columns: string[];
}

/** A table, or some of the rows of the last table. Those need not end where a row does. */
export type Part = Table | Buffer;

/** The file is not a whole backup that this version can read. */
export class BadBackup extends Error {}

const lineOf = (record: object): Buffer => Buffer.from(`${JSON.stringify(record)}\n`);

/** A backup's bytes, before they are compressed. */
export async function* encode(header: Header, parts: AsyncIterable<Part>): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  const hashed = (bytes: Buffer): Buffer => (hash.update(bytes), bytes);
  yield hashed(lineOf(header));
  for await (const part of parts)
    yield hashed(Buffer.isBuffer(part) ? Buffer.concat([lineOf({ bytes: part.length }), part]) : lineOf(part));
  yield lineOf({ sha256: hash.digest('hex') });
}

/** Reads a backup once, from its start. Whatever it has given counts only if `parts` reaches its end. */
export class BackupReader {
  private readonly stream = createGunzip({ chunkSize: 256 * 1024 });
  private readonly chunks = this.stream[Symbol.asyncIterator]() as AsyncIterator<Buffer>;
  private readonly hash = createHash('sha256');
  private unread: Buffer = Buffer.alloc(0);

  private constructor(private readonly file: string) {
    // An error at either end comes out of `chunks`.
    pipeline(createReadStream(file), this.stream, () => undefined);
  }

  static async use<T>(file: string, work: (header: Header, parts: AsyncGenerator<Part>) => Promise<T> | T): Promise<T> {
    const reader = new BackupReader(file);
    try {
      return await work(await reader.header(), reader.parts());
    } finally {
      reader.stream.destroy();
    }
  }

  private async header(): Promise<Header> {
    const header = (await this.record(() => this.foreign())) as Partial<Header>;
    if (header.format !== FORMAT) throw this.foreign();
    if (header.version !== FORMAT_VERSION) {
      throw new BadBackup(`${this.file} is in a newer format than this Midwatch reads. Restore it with a newer one.`);
    }
    const { migrations, credentials, position, taken_at } = header;
    const isWhole = areTexts(migrations) && areTexts([credentials?.secret, taken_at]) && Number.isInteger(position);
    if (!isWhole) throw this.damaged('its header is incomplete');
    return header as Header;
  }

  private async *parts(): AsyncGenerator<Part> {
    for (let hasTable = false; ; hasTable = true) {
      const expected = this.hash.copy().digest('hex');
      const record = await this.record(() => this.damaged('a record is not readable'));
      const { sha256, bytes, schema, table, columns } = record;
      if (sha256 !== undefined) {
        if (sha256 !== expected) throw this.damaged('its checksum does not match');
        // Reading on also makes gzip check its own trailer.
        if (this.unread.length > 0 || (await this.fill())) throw this.damaged('it goes on after its end');
        return;
      }
      if (hasTable && Number.isInteger(bytes)) yield* this.rows(bytes as number);
      else if (areTexts([schema ?? '', table]) && areTexts(columns)) yield record as unknown as Table;
      else throw this.damaged('a record is not readable');
    }
  }

  private async *rows(bytes: number): AsyncGenerator<Buffer> {
    for (let left = bytes; left > 0;) {
      if (this.unread.length === 0 && !(await this.fill())) throw this.damaged('it ends early');
      const rows = this.take(left);
      left -= rows.length;
      yield rows;
    }
  }

  private async record(unreadable: () => BadBackup): Promise<Record<string, unknown>> {
    while (!this.unread.includes('\n')) {
      if (this.unread.length > LONGEST_LINE) throw unreadable();
      if (!(await this.fill())) throw this.damaged('it ends early');
    }
    try {
      return { ...(JSON.parse(this.take(this.unread.indexOf('\n') + 1).toString()) as object) };
    } catch {
      // The parser's message would quote the file, which holds the installation's secret.
      throw unreadable();
    }
  }

  private take(most: number): Buffer {
    const taken = this.unread.subarray(0, most);
    this.unread = this.unread.subarray(taken.length);
    this.hash.update(taken);
    return taken;
  }

  /** False at the end of the file. */
  private async fill(): Promise<boolean> {
    const next = await this.chunks.next().catch((error: NodeJS.ErrnoException) => {
      if (error.syscall) throw new BadBackup(`Cannot read ${this.file}: ${messageOf(error)}. Check its path and mode.`);
      if (error.code === 'Z_BUF_ERROR') throw this.damaged('it ends early');
      throw error.message === 'incorrect header check' ? this.foreign() : this.damaged(error.message);
    });
    if (!next.done) this.unread = this.unread.length > 0 ? Buffer.concat([this.unread, next.value]) : next.value;
    return !next.done;
  }

  private foreign(): BadBackup {
    return new BadBackup(
      `${this.file} is not a file from \`midwatch backup\`. For an archive, use \`midwatch import\`.`,
    );
  }

  private damaged(how: string): BadBackup {
    return new BadBackup(`${this.file} is cut or damaged: ${how}. Copy it again, or use another backup.`);
  }
}

function areTexts(values: unknown): values is string[] {
  return Array.isArray(values) && values.every((value) => typeof value === 'string');
}

export function readHeader(file: string): Promise<Header> {
  return BackupReader.use(file, (header) => header);
}

/** Reads the whole file, and gives its header if nothing is amiss. */
export function verifyBackup(file: string): Promise<Header> {
  return BackupReader.use(file, async (header, parts) => {
    while (!(await parts.next()).done);
    return header;
  });
}
