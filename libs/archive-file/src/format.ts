// An archive is gzipped JSON Lines: a header, its records, and an end that holds the checksum of all before it.
import { Refusal } from '#libs/contracts';

export const FORMAT = 'midwatch-archive';
export const FORMAT_VERSION = 1;
export const END_PREFIX = '{"kind":"end",';

export interface Header {
  format: typeof FORMAT;
  version: number;
  /** The version of Midwatch that wrote it. */
  midwatch: string;
  exported_at: string;
  /** The log's last position then. */
  head: number;
}

export interface End {
  kind: 'end';
  records: number;
  sha256: string;
}

export function damaged(fault: string): Refusal {
  return new Refusal('invalid', `The archive ${fault}. Copy it again, or make a new one with \`midwatch export\`.`);
}

export function notAnArchive(): Refusal {
  return new Refusal(
    'invalid',
    'This is not a Midwatch archive. `midwatch export` makes one, and it is imported as it is, gzipped. ' +
      'A backup is for `midwatch restore`.',
  );
}

/** Only the form that `toISOString` writes. */
export function isTime(text: unknown): text is string {
  return typeof text === 'string' && /^[1-9]\d{3}-/.test(text) && new Date(text).toJSON() === text;
}

export function parseHeader(line: string): Header {
  let header: Partial<Header> | null;
  try {
    header = JSON.parse(line) as Partial<Header> | null;
  } catch {
    throw notAnArchive();
  }
  if (header?.format !== FORMAT) throw notAnArchive();
  const { version, exported_at, head } = header;
  if (typeof version === 'number' && version > FORMAT_VERSION) {
    const versions = `The archive has version ${version} of the format, and this Midwatch reads up to ${FORMAT_VERSION}`;
    throw new Refusal('invalid', `${versions}. Upgrade Midwatch first.`);
  }
  if (version !== FORMAT_VERSION || !isTime(exported_at) || !Number.isSafeInteger(head))
    throw damaged('has a damaged header');
  return header as Header;
}
