import { isDeepStrictEqual } from 'node:util';
import { ABSENT, add, type Listing } from './listing';

export interface Schema {
  $ref?: string;
  description?: string;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  allOf?: Schema[];
  if?: Schema;
  then?: Schema;
  else?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
  additionalProperties?: Schema | boolean;
  items?: Schema | Schema[];
  definitions?: Record<string, Schema>;
  [keyword: string]: unknown;
}

const NOTED = /^(default|pattern|(max|min|exclusiveM)\w+)$/;

/** Lists JSON Schemas a field to a line, and each definition that they refer to once, under its name. */
export class Shapes {
  private readonly listed = new Set<string>();

  constructor(
    private readonly listing: Listing,
    private readonly kind: 'event' | 'file' | 'reply' | 'request',
    private readonly definitions: Record<string, Schema> = {},
  ) {}

  named(name: string): string {
    const schema = this.definitions[name];
    if (!schema) throw new Error(`The build has no shape named ${name}.`);
    if (this.listed.size < this.listed.add(name).size) this.list(name, schema);
    return name;
  }

  list(path: string, schema: Schema): void {
    const key = `${this.kind} ${path}`;
    const variants = variantsOf(schema);
    add(this.listing, key, ...variants.flatMap((variant) => this.valuesOf(variant)));
    // Where one item may stand for a list of one, its parts are listed with the list's.
    const items = variants.map((variant) => variant.items);
    for (const variant of variants.filter((one) => !items.some((item) => isDeepStrictEqual(item, one)))) {
      // In a union of objects, a field with one value says which is meant.
      const tag = variants.length > 1 ? tagOf(variant) : '';
      if (tag) add(this.listing, key + tag, 'object');
      this.listParts(path + tag, variant);
    }
    const objects = variants.filter((variant) => variant.properties && !(variants.length > 1 && tagOf(variant)));
    for (const name of objects.flatMap(({ properties = {} }) => Object.keys(properties)))
      if (objects.some(({ properties }) => !properties?.[name])) add(this.listing, `${key}.${name}`, ABSENT);
  }

  private listParts(path: string, schema: Schema): void {
    const { properties = {}, required = [], items, additionalProperties, allOf = [] } = schema;
    for (const [name, field] of Object.entries(properties)) {
      this.list(`${path}.${name}`, field);
      if (!required.includes(name)) add(this.listing, `${this.kind} ${path}.${name}`, ABSENT);
    }
    if (Array.isArray(items)) items.forEach((item, index) => this.list(`${path}[${index}]`, item));
    else if (items) this.list(`${path}[]`, items);
    if (typeof additionalProperties === 'object') this.list(`${path}.*`, additionalProperties);
    for (const part of allOf) if (part.if && part.then) this.listParts(path + tagOf(part.if), part.then);
    if (this.kind !== 'request' && this.kind !== 'file') return;
    for (const [keyword, value] of Object.entries(schema))
      if (NOTED.test(keyword)) add(this.listing, `${this.kind} ${path} (${keyword})`, JSON.stringify(value));
  }

  private valuesOf(schema: Schema): string[] {
    if (schema.$ref) return [this.named(decodeURIComponent(schema.$ref.replace('#/definitions/', '')))];
    return choicesOf(schema)?.map((value) => JSON.stringify(value)) ?? [schema.type ?? 'any'].flat();
  }
}

export function choicesOf(schema: Schema): unknown[] | undefined {
  return schema.const === undefined ? schema.enum : [schema.const];
}

/** Beside `properties`, a union only says which of them go together. */
export function variantsOf(schema: Schema): Schema[] {
  const union = schema.properties ? undefined : (schema.anyOf ?? schema.oneOf);
  return union?.flatMap(variantsOf) ?? [schema];
}

function tagOf({ properties = {}, required = [] }: Schema): string {
  for (const [name, field] of Object.entries(properties)) {
    const [value, ...others] = choicesOf(field) ?? [];
    if (required.includes(name) && typeof value === 'string' && others.length === 0) return `[${name}=${value}]`;
  }
  return '';
}
