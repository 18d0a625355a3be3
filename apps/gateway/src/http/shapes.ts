import { readFileSync } from 'node:fs';
import Ajv, { type ErrorObject, type SchemaObject } from 'ajv';
import { Refusal, cut } from '#libs/contracts';

/** The JSON Schemas that the build makes from the types in contracts. */
export const SHAPES = JSON.parse(readFileSync(require.resolve('#api-schema'), 'utf8')) as {
  definitions: Record<string, SchemaObject>;
};

// The build's own output needs no checking against the meta-schema, which would take a while at start-up.
const options = { allowUnionTypes: true, validateSchema: false, meta: false };
const checkers = {
  body: new Ajv(options).addSchema(SHAPES, 'api'),
  query: new Ajv({ ...options, coerceTypes: true, useDefaults: true }).addSchema(SHAPES, 'api'),
};

/** Refuses a part of a request that does not have its shape. A query gets its numbers and defaults in place. */
export function checkShape(part: keyof typeof checkers, shape: string, value: unknown): void {
  const check = checkers[part].getSchema(`api#/definitions/${shape}`);
  if (!check) throw new Error(`The contracts have no shape named ${shape}.`);
  if (!check(value)) throw new Refusal('invalid', describe(part, check.errors?.[0] as ErrorObject));
}

function describe(part: string, { instancePath, keyword, message, params }: ErrorObject): string {
  const where = cut(`${part}${instancePath.replaceAll('/', '.')}`, 200);
  if (keyword === 'additionalProperties')
    return `${where} has the unknown key "${cut(String(params.additionalProperty), 100)}".`;
  if (keyword === 'enum') return `${where} must be one of ${(params.allowedValues as string[]).join(', ')}.`;
  return `${where} ${message}.`;
}
