import type { EventTrigger } from '#libs/contracts';

function valueAt(data: unknown, path: string): unknown {
  let value = data;
  for (const name of path.split('.')) {
    if (typeof value !== 'object' || value === null || !Object.hasOwn(value, name)) return null;
    value = (value as Record<string, unknown>)[name];
  }
  return value;
}

/** Whether each path of a filter has one of its values. A field that is absent counts as null. */
export function passes(data: unknown, { filter = {} }: EventTrigger): boolean {
  return Object.entries(filter).every(([path, wanted]) => ([wanted].flat() as unknown[]).includes(valueAt(data, path)));
}
