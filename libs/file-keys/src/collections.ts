// A list or a map with nothing under it, as when its lines are commented out, counts as absent.
import { ArrayMaxSize, ArrayNotEmpty } from 'class-validator';
import { checkerOf, isMap, type JsonSchema, type Kind, says, withRules } from './kind';
import { Satisfies } from './scalars';

/** A list. One item may stand alone. */
export function listOf(item: Kind): Kind {
  const checkItem = checkerOf(item);
  return {
    schema: { anyOf: [{ type: ['array', 'null'], items: item.schema }, item.schema] },
    rules: [],
    read(value, place) {
      if (value === null || value === undefined) return undefined;
      if (!Array.isArray(value)) return [checkItem(value, place)];
      return value.map((written: unknown, index) => checkItem(written, place.at(index)));
    },
  };
}

export function listOfAtMost(most: number, item: Kind): Kind {
  const kind = withRules(listOf(item), ArrayMaxSize(most, says(`It has more than ${most} items.`, 'Remove some.')));
  return { ...kind, schema: { ...kind.schema, maxItems: most } };
}

/** A list that needs an item, so that having nothing under it is a fault. */
export function filledList(most: number, item: Kind, fix: string): Kind {
  const kind = withRules(listOfAtMost(most, item), ArrayNotEmpty(says('The list is empty.', fix)));
  return { ...kind, read: (value, place) => kind.read(value === null ? [] : value, place) };
}

/** A map whose names the user chooses. They are sorted, so that moving a line makes no new revision. */
export function mapOf(name: Kind, item: Kind, example: string): Kind {
  const checkName = checkerOf(name);
  const checkItem = checkerOf(item);
  return {
    schema: { type: ['object', 'null'], propertyNames: name.schema, additionalProperties: item.schema },
    rules: [],
    read(value, place) {
      if (value === null || value === undefined) return undefined;
      if (!isMap(value)) {
        place.refuse('It must be a map.', `Indent one entry on each line below it, such as ${example}`);
        return undefined;
      }
      const entries = Object.keys(value)
        .sort()
        .filter((key) => checkName(key, place.at(key)) !== undefined)
        .map((key): [string, unknown] => [key, checkItem(value[key], place.at(key))]);
      return Object.fromEntries(entries);
    },
  };
}

export function atMostEntries(most: number, map: Kind): Kind {
  const fits = (entries: object): boolean => Object.keys(entries).length <= most;
  const kind = withRules(map, Satisfies(fits, `It has more than ${most} entries.`, 'Remove some.'));
  return { ...kind, schema: { ...kind.schema, maxProperties: most } };
}

/** A list of words, in which a repeat says nothing new. */
export function withoutRepeats(list: Kind): Kind {
  return {
    ...list,
    read(written, place) {
      const items = list.read(written, place);
      return Array.isArray(items) ? [...new Set(items)] : items;
    },
  };
}

/** Any JSON, for a key whose shape is judged elsewhere or is the user's own. */
export function anyValue(schema: JsonSchema = {}): Kind {
  return { schema, rules: [], read: (value) => value };
}
