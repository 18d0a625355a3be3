import type { Place } from './place';
import { mentions, type Section } from './section';

const listed = (keys: readonly string[]): string => keys.map((key) => `"${key}"`).join(', ');

export function atMostOne(keys: readonly string[], body: Record<string, unknown>, place: Place): void {
  const given = keys.filter((key) => body[key] !== undefined);
  if (given[1] !== undefined)
    place.at(given[1]).refuse(`Only one of ${listed(given)} may be given.`, 'Keep one of them.');
}

export function exactlyOne(
  section: Section,
  keys: readonly string[],
  body: Record<string, unknown>,
  place: Place,
): void {
  atMostOne(keys, body, place);
  if (!keys.some((key) => mentions(section, body, key)))
    place.refuse(`It has none of ${listed(keys)}.`, 'Add one of them.');
}
