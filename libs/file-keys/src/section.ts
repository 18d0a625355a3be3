// A section is a class whose decorated properties are the keys of one YAML map. Their initial values are the defaults.
import type { Place } from './place';
import { applyRules, isMap, type JsonSchema, type Kind } from './kind';
import { meant, nearest } from './nearest';

export interface Section<Shape extends object = object> {
  new (): Shape;
  /** What people write for a key, when that is not a slip of spelling. */
  readonly mistaken?: ReadonlyMap<string, string>;
}

interface KeySpec {
  kind: Kind;
  description: string;
  /** How to mend its absence. Only a required key has this. */
  ifMissing?: string;
}

const specs = new Map<object, Map<string, KeySpec>>();

/** Declares a key. The order of the declarations is the order of the keys in a checked document. */
export function Key(kind: Kind, description: string, ifMissing?: string): PropertyDecorator {
  return (prototype, key) => {
    const inherited = specs.get(Object.getPrototypeOf(prototype.constructor) as object);
    const keys = specs.get(prototype.constructor) ?? new Map<string, KeySpec>(inherited);
    specs.set(prototype.constructor, keys.set(String(key), { kind, description, ifMissing }));
    for (const rule of kind.rules) rule(prototype, key);
  };
}

function specsOf(section: Section): Map<string, KeySpec> {
  return specs.get(section) ?? new Map<string, KeySpec>();
}

export function keysOf(section: Section): string[] {
  return [...specsOf(section).keys()];
}

/** The key that `written` is or was likely meant to be. */
export function keyMeant(section: Section, written: string): string | undefined {
  return section.mistaken?.get(written) ?? meant(written, keysOf(section));
}

/** Reads and checks a map. What is refused is left out of the result. */
export function readSection<Shape extends object>(
  section: Section<Shape>,
  body: Record<string, unknown>,
  place: Place,
): Shape {
  const keys = specsOf(section);
  const instance = new section();
  for (const [key, written] of Object.entries(body)) {
    const value = keys.get(key)?.kind.read(written, place.at(key));
    if (value !== undefined) Reflect.set(instance, key, value);
    if (!keys.has(key)) refuseKey(section, key, place.at(key));
  }
  applyRules(instance, (key) => place.at(key));
  for (const [key, { ifMissing }] of keys) {
    if (ifMissing && !mentions(section, body, key)) place.at(key).refuse('It is missing.', ifMissing);
  }
  return inOrder(section, instance);
}

/** Whether the map has the key, or a slip for it. The slip has its own fault, so the key is not also called missing. */
export function mentions(section: Section, body: Record<string, unknown>, key: string): boolean {
  return Object.keys(body).some((written) => body[written] !== undefined && keyMeant(section, written) === key);
}

/** A plain copy with the section's keys in their order, less those that are not set. */
export function inOrder<Shape extends object>(section: Section, values: Shape): Shape {
  const entries = keysOf(section).map((key): [string, unknown] => [key, Reflect.get(values, key)]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined)) as Shape;
}

function refuseKey(section: Section, key: string, place: Place): void {
  const supported = keysOf(section);
  const likely = keyMeant(section, key);
  const guess = `Did you mean "${likely ?? nearest(key, supported)}"?`;
  place.refuse('Unknown key.', likely === undefined ? `${guess} The keys are ${supported.join(', ')}.` : guess);
}

export function schemaOf(section: Section): JsonSchema {
  const keys = [...specsOf(section)];
  const defaults = new section();
  const properties = keys.map(([key, { kind, description }]): [string, JsonSchema] => {
    const initial: unknown = Reflect.get(defaults, key);
    return [key, { description, ...kind.schema, ...(initial !== undefined && { default: initial }) }];
  });
  return {
    type: 'object',
    properties: Object.fromEntries(properties),
    required: keys.filter(([, { ifMissing }]) => ifMissing).map(([key]) => key),
    additionalProperties: false,
  };
}

/** Rules between the keys of a section. `keys` lacks what was refused, and `body` is what was written. */
export type Between<Shape> = (keys: Partial<Shape>, place: Place, body: Record<string, unknown>) => void;

/** A key whose value is a section. */
export function nested<Shape extends object>(section: Section<Shape>, between?: Between<Shape>): Kind {
  const schema = schemaOf(section);
  return {
    schema: { ...schema, type: ['object', 'null'] },
    rules: [],
    read(value, place) {
      const body = value ?? {};
      if (!isMap(body)) {
        place.refuse('It must be a map.', `Indent its keys below it: ${keysOf(section).join(', ')}.`);
        return undefined;
      }
      const keys = readSection(section, body, place);
      between?.(keys, place, body);
      return keys;
    },
  };
}

/** A section that is absent when it has nothing under it. */
export function optional<Shape extends object>(section: Section<Shape>, between?: Between<Shape>): Kind {
  const kind = nested(section, between);
  return {
    ...kind,
    read: (value, place) => (value === null || value === undefined ? undefined : kind.read(value, place)),
  };
}

/** A section that may be written as one value, which `expand` turns into its keys. */
export function orBare(kind: Kind, expand: (value: string) => Record<string, unknown>): Kind {
  return {
    ...kind,
    schema: { anyOf: [kind.schema, { type: 'string' }] },
    read: (value, place) => kind.read(typeof value === 'string' ? expand(value.trim()) : value, place),
  };
}
