import { validateSync, type ValidationOptions } from 'class-validator';
import type { Place } from './place';

export type JsonSchema = Record<string, unknown>;

/** A kind of value: how it may be written, and what it must then satisfy. */
export interface Kind {
  /** Describes the written forms to editors. */
  readonly schema: JsonSchema;
  /** Gives the normal form of what was written. It leaves what it cannot read for the rules to refuse. */
  read(value: unknown, place: Place): unknown;
  /** class-validator's decorators. Only the first that fails is reported. */
  readonly rules: readonly PropertyDecorator[];
}

/** The options that make a rule report a message and its fix. */
export function says(message: string, fix: string): ValidationOptions {
  return { message, context: { fix } };
}

export function withRules(kind: Kind, ...rules: PropertyDecorator[]): Kind {
  return { ...kind, rules: [...kind.rules, ...rules] };
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Runs the rules of an instance's class, and removes each value that they refuse. */
export function applyRules(instance: object, placeOf: (key: string) => Place): void {
  const errors = validateSync(instance, {
    skipUndefinedProperties: true,
    stopAtFirstError: true,
    forbidUnknownValues: false,
  });
  for (const error of errors) {
    const [[rule, message]] = Object.entries(error.constraints ?? {}) as [[string, string]];
    if (error.value === null) {
      placeOf(error.property).refuse(
        'It has no value.',
        'Give it one, or remove it. Quote a value that starts with #.',
      );
    } else {
      placeOf(error.property).refuse(message, (error.contexts?.[rule] as { fix: string }).fix);
    }
    Reflect.deleteProperty(instance, error.property);
  }
}

/** Reads and checks a value that is no key of a class, such as an item of a list. Undefined if it is refused. */
export function checkerOf(kind: Kind): (value: unknown, place: Place) => unknown {
  class Item {
    constructor(readonly value: unknown) {}
  }
  for (const rule of kind.rules) rule(Item.prototype, 'value');
  return (value, place) => {
    const item = new Item(kind.read(value, place));
    applyRules(item, () => place);
    return item.value;
  };
}
