import { randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { ARCHIVE_LIMITS, Refusal } from '#libs/contracts';
import { ArchiveReader, FORMAT, writeArchive } from '.';

const SEEDED = { seed: 7, numRuns: 150 };
const header = {
  format: FORMAT,
  version: 1,
  midwatch: '0.1.0',
  exported_at: '2027-01-04T12:00:00.000Z',
  head: 9,
} as const;
const headerLine = `${JSON.stringify(header)}\n`;
const record = fc.string({ unit: 'grapheme' }).map((text) => JSON.stringify({ kind: 'output', text }));
const pages = fc.array(fc.array(record, { maxLength: 4 }), { maxLength: 4 });

async function write(content, first = header) {
  const chunks = [];
  for await (const chunk of writeArchive(first, content)) chunks.push(chunk);
  return Buffer.concat(chunks);
}

async function read(chunks) {
  const records = [];
  for await (const some of new ArchiveReader(Buffer.isBuffer(chunks) ? [chunks] : chunks).records())
    records.push(...some);
  return records;
}

it('gives back what was written, however the bytes arrive', async () => {
  const property = fc.asyncProperty(pages, fc.integer({ min: 7, max: 300 }), async (content, size) => {
    const bytes = await write(content);
    const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
      bytes.subarray(n * size, (n + 1) * size),
    );
    expect(await read(chunks)).toEqual(content.flat());
  });
  await fc.assert(property, { ...SEEDED, numRuns: 50 });
});

it('refuses an archive that is cut at any byte', async () => {
  const bytes = await write([['{"a":1}', '{"b":"é"}'], ['{"c":3}']]);
  for (let length = 0; length < bytes.length; length++)
    await expect(read(bytes.subarray(0, length))).rejects.toThrow(Refusal);
});

it('refuses a changed byte, unless it is one of those that gzip ignores', async () => {
  const property = fc.asyncProperty(pages, fc.nat(), fc.integer({ min: 1, max: 255 }), async (content, at, bits) => {
    const bytes = await write(content);
    bytes[at % bytes.length] ^= bits;
    const outcome = await read(bytes).catch((error) => error);
    if (!(outcome instanceof Refusal)) expect(outcome).toEqual(content.flat());
  });
  await fc.assert(property, SEEDED);
});

it('refuses any edit of the text, even when that is gzipped again', async () => {
  const property = fc.asyncProperty(pages, fc.nat(), fc.nat(40), fc.string(), async (content, at, removed, added) => {
    const text = gunzipSync(await write(content));
    const start = at % (text.length + 1);
    const edited = Buffer.concat([text.subarray(0, start), Buffer.from(added), text.subarray(start + removed)]);
    fc.pre(!edited.equals(text));
    await expect(read(gzipSync(edited))).rejects.toThrow(Refusal);
  });
  await fc.assert(property, SEEDED);
});

it.each([
  ['lines that have changed places', (lines) => [lines[0], lines[2], lines[1], lines[3]], 'checksum'],
  ['a line less', (lines) => lines.toSpliced(1, 1), 'checksum'],
  ['no end', (lines) => lines.slice(0, -1), 'cut short'],
  ['two archives in one file', (lines) => [...lines, ...lines], /checksum|after its end/],
  ['no header', (lines) => lines.slice(1), 'not a Midwatch archive'],
])('names the fault of %s', async (_, edit, fault) => {
  const lines = gunzipSync(await write([['{"a":1}', '{"b":2}']]))
    .toString()
    .split(/(?<=\n)/);
  await expect(read(gzipSync(edit(lines).join('')))).rejects.toThrow(fault);
});

it.each([
  ['nothing', Buffer.alloc(0)],
  ['an archive that is not gzipped', Buffer.from(headerLine)],
  ['other gzipped bytes', gzipSync(Buffer.from([0xff, 0xfe, 10]))],
])('says that %s is no archive', async (_, bytes) => {
  await expect(read(bytes)).rejects.toThrow('not a Midwatch archive');
});

it('asks for an upgrade to read a later format', async () => {
  await expect(read(await write([], { ...header, version: 2 } as never))).rejects.toThrow('Upgrade Midwatch');
});

describe('a file with no end', () => {
  function* endless(text) {
    yield gzipSync(headerLine);
    for (const member = gzipSync(text); ;) yield member;
  }

  async function drain(chunks) {
    for await (const some of new ArchiveReader(chunks).records()) expect(some).toBeDefined();
  }

  it('is refused for a line that is too long', async () => {
    await expect(drain(endless(randomBytes(50_000).toString('hex')))).rejects.toThrow(
      `${ARCHIVE_LIMITS.lineBytes} bytes`,
    );
  });

  it('is refused as a bomb', async () => {
    await expect(drain(endless(`${'x'.repeat(9999)}\n`.repeat(400)))).rejects.toThrow('200 times its size');
  });
});

it('writes nothing that would pass for a bomb', async () => {
  const page = [JSON.stringify({ text: 'y'.repeat(1_000_000) })];
  const bytes = await write([page, page]);
  expect(gunzipSync(bytes).length / bytes.length).toBeLessThan(ARCHIVE_LIMITS.inflation);
});
