// A form edits a few keys of a definition as text, and leaves the others as they are.

export type Body = Record<string, unknown>;

/** How a key's value is shown as text, and read back. Text that cannot be read is sent as it is, for the API to refuse. */
export interface Codec {
  show(value: unknown): string;
  read(text: string): unknown;
  /** Why this text cannot be read. The API's own words for that are about YAML. */
  fault?(text: string): string | undefined;
}

export const TEXT: Codec = { show: (value) => String(value), read: (text) => text };
export const NUMBER: Codec = { ...TEXT, read: (text) => (/^\d+(\.\d+)?$/.test(text) ? Number(text) : text) };
export const LIST: Codec = {
  show: (value) => [value].flat().join(', '),
  read: (text) =>
    text
      .split(/[\s,]+/)
      .filter(Boolean)
      .map((item) => NUMBER.read(item)),
};
export const JSON_VALUE: Codec = {
  show: (value) => JSON.stringify(value, null, 2),
  read(text) {
    try {
      return JSON.parse(text) as unknown;
    } catch {
      return text;
    }
  },
  fault: (text) =>
    JSON_VALUE.read(text) === text ? 'It is not valid JSON. Write it like {"key": "value"}.' : undefined,
};

export function valueAt(body: unknown, field: string): unknown {
  return field.split('.').reduce((inner, key) => (inner as Body | undefined)?.[key], body);
}

/** A copy with one dotted key changed. Undefined removes it, and whatever that leaves empty. */
export function withValue(body: unknown, field: string, value: unknown): unknown {
  const [key = '', ...rest] = field.split('.');
  const inner = rest.length === 0 ? value : withValue(valueAt(body, key), rest.join('.'), value);
  const entries = Object.entries({ ...(body as Body), [key]: inner }).filter(([, kept]) => kept !== undefined);
  if (entries.length === 0) return undefined;
  return /^\d+$/.test(key) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}
