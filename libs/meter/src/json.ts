export type Json = Record<string, unknown>;

export const isJson = (value: unknown): value is Json =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function parseObject(text: string): Json | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return isJson(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

export const objectIn = (value: unknown): Json => (isJson(value) ? value : {});

export const countIn = (value: unknown): number | undefined =>
  Number.isSafeInteger(value) && (value as number) >= 0 ? (value as number) : undefined;

/** New keys are spliced into the bytes as they came, since writing them again would round a 64-bit `seed`. */
export function withChanges(bytes: Buffer, body: Json, changes: Json): Buffer {
  const keys = Object.keys(changes);
  if (keys.length === 0) return bytes;
  if (keys.some((key) => key in body)) return Buffer.from(JSON.stringify({ ...body, ...changes }));
  return Buffer.concat([
    bytes.subarray(0, bytes.lastIndexOf('}')),
    Buffer.from(`,${JSON.stringify(changes).slice(1)}`),
  ]);
}
