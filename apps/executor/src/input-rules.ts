import { readFile } from 'node:fs/promises';
import { LIMITS, messageOf, nestsDeeperThan, type Unmet } from '#libs/contracts';
import type { Input } from './input';

/** The input as JSON, or undefined if it is not that. */
export function jsonOf({ text }: Input): unknown {
  try {
    const value: unknown = JSON.parse(text ?? '');
    return nestsDeeperThan(value, LIMITS.nesting) ? undefined : value;
  } catch {
    return undefined;
  }
}

export async function breaksSchema(schemaPath: string, value: unknown): Promise<Unmet | undefined> {
  const unmet = (reason: string): Unmet => ({ precondition: 'input_schema', reason });
  if (value === undefined) {
    return unmet(`the input is not JSON of at most ${LIMITS.sourceInputBytes} bytes and ${LIMITS.nesting} levels`);
  }
  try {
    const { $schema = '', ...schema } = JSON.parse(new TextDecoder().decode(await readFile(schemaPath))) as {
      $schema?: string;
    };
    const { default: Ajv } = /draft-0\d/.test($schema) ? await import('ajv') : await import('ajv/dist/2020');
    const ajv = new Ajv({ strict: false, validateFormats: false, logger: false });
    if (ajv.validate(schema, value)) return undefined;
    return unmet(`the input fails its schema: ${ajv.errorsText(ajv.errors, { dataVar: 'input' })}`);
  } catch (error) {
    return unmet(`the schema ${schemaPath} cannot be used: ${messageOf(error)}`);
  }
}

export function isTooOld({ changedAt }: Input, maxAgeSeconds: number, now: number): Unmet | undefined {
  if (changedAt === undefined)
    return { precondition: 'input_stale', reason: 'the input has no Last-Modified header, so its age is unknown' };
  const age = Math.floor((now - changedAt.getTime()) / 1000);
  if (age <= maxAgeSeconds) return undefined;
  return {
    precondition: 'input_stale',
    reason: `the input last changed at ${changedAt.toISOString()}, ${age} s ago, and max_age is ${maxAgeSeconds} s`,
  };
}
