// The listing of the public surface. A line is `KIND NAME: VALUE | VALUE…`, and its kind and name are its key.

/** Among an item's values: it may be left out. */
export const ABSENT = 'absent';

export type Listing = Map<string, string[]>;

const HEADER = `# What programs may rely on. \`npm run surface\` writes it, and docs/contributing.md says how to read it.\n`;

export function add(listing: Listing, key: string, ...values: string[]): void {
  listing.set(key, [...new Set([...(listing.get(key) ?? []), ...values])]);
}

export function lineOf(key: string, values: string[]): string {
  const order = (value: string): string => (value === ABSENT ? '~' : value);
  const sorted = values.toSorted((a, b) => (order(a) < order(b) ? -1 : 1));
  return values.length === 0 ? key : `${key}: ${sorted.join(' | ')}`;
}

export function format(listing: Listing): string {
  const keys = [...listing.keys()].sort();
  return `${HEADER}${keys.map((key) => `${lineOf(key, listing.get(key) ?? [])}\n`).join('')}`;
}

export function parse(text: string): Listing {
  const lines = text.split('\n').filter((line) => line !== '' && !line.startsWith('#'));
  return new Map(
    lines.map((line) => {
      const [, key = line, values] = /^(.*?): (.*)$/.exec(line) ?? [];
      return [key, values?.split(' | ') ?? []];
    }),
  );
}
