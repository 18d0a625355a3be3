// A filter that Midwatch's own event can never pass would leave its runner idle with no word of why.
import type { SchemaObject } from 'ajv';
import { cut, type EventTrigger } from '#libs/contracts';
import { SHAPES } from '../http/shapes';

const EVENTS = SHAPES.definitions.EventData?.properties as Record<string, SchemaObject>;

/** The forms that a value may take. */
function formsOf(schema: SchemaObject): SchemaObject[] {
  const named = typeof schema.$ref === 'string' && SHAPES.definitions[schema.$ref.split('/').at(-1) as string];
  if (named) return formsOf(named);
  return (schema.anyOf as SchemaObject[] | undefined)?.flatMap(formsOf) ?? [schema];
}

const fieldsOf = (form: SchemaObject): [string, SchemaObject][] =>
  Object.entries((form.properties ?? {}) as Record<string, SchemaObject>);

/** Undefined for a form that is not a choice among words. */
function wordsOf(form: SchemaObject): unknown[] | undefined {
  if (form.type === 'null') return [];
  return 'const' in form ? [form.const] : (form.enum as unknown[] | undefined);
}

/** `event` is one of Midwatch's own types. Only the first part of a path is looked at. */
export function filterWarnings({ event, filter = {} }: EventTrigger): string[] {
  const fields = formsOf(EVENTS[event] ?? {}).flatMap(fieldsOf);
  const names = [...new Set(fields.map(([name]) => name))].sort();
  return Object.entries(filter).flatMap(([path, wanted]) => {
    const [first = ''] = path.split('.');
    if (!names.includes(first))
      return `its filter asks for "${first}", which the data of ${event} never has. It has ${names.join(', ') || 'no field'}.`;
    const choices = fields.flatMap(([name, schema]) => (name === path ? formsOf(schema) : [])).map(wordsOf);
    if (choices.length === 0 || choices.includes(undefined)) return [];
    const words = [...new Set(choices.flat())];
    // Null stands for a field that is absent.
    const wrong = [wanted].flat().filter((value) => value !== null && !words.includes(value));
    return wrong.map(
      (value) =>
        `the ${path} of ${event} is never ${cut(JSON.stringify(value), 80)}. Use one of ${words.map(String).join(', ')}.`,
    );
  });
}
