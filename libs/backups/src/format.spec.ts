import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { tempFolder } from '#libs/testing';
import { BackupReader, BadBackup, encode, FORMAT, verifyBackup } from './format';

const SECRET = 'the secret of this installation';
const HEADER = {
  ...{ format: FORMAT, version: 1, midwatch: '0.1.0', taken_at: '2027-03-01T12:00:00.000Z', position: 2 },
  ...{ migrations: ['First'], credentials: { secret: SECRET } },
};
const TABLE = { schema: null, table: 'events', columns: ['position'] };
const file = join(tempFolder(), 'backup');
const bytesOf = (parts) => buffer(encode(HEADER, parts));

it('gives back any rows, also those that look like its own records', async () => {
  const rows = fc.oneof(fc.uint8Array(), fc.constantFrom('{"sha256":""}\n', '\n', 'x'.repeat(600_000)));
  const roundTrip = async (chunks) => {
    const written = chunks.map((chunk) => Buffer.from(chunk));
    writeFileSync(file, gzipSync(await bytesOf([TABLE, ...written])));
    await BackupReader.use(file, async (header, parts) => {
      expect([header, (await parts.next()).value]).toEqual([HEADER, TABLE]);
      expect((await buffer(parts)).equals(Buffer.concat(written))).toBe(true);
    });
  };
  await fc.assert(fc.asyncProperty(fc.array(rows, { maxLength: 4 }), roundTrip), { seed: 7, numRuns: 25 });
});

it('refuses a file that is cut or changed at any byte, and never quotes it', async () => {
  const whole = await bytesOf([TABLE, Buffer.from('1\n2\n')]);
  const packed = gzipSync(whole);
  const damaged = [
    ...Array.from(packed, (_, length) => packed.subarray(0, length)),
    ...Array.from(whole, (_, length) => gzipSync(whole.subarray(0, length))),
    ...Array.from(whole, (byte, index) => gzipSync(whole.with(index, byte ^ 1))),
    Buffer.concat([packed, packed]),
    whole,
  ];
  for (const bytes of damaged) {
    writeFileSync(file, bytes);
    const error = await verifyBackup(file).catch((error) => error);
    expect(error).toBeInstanceOf(BadBackup);
    expect(error.message).not.toContain('the secret');
  }
});
