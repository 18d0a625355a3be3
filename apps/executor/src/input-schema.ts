import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { LIMITS, messageOf, type Unmet } from '#libs/contracts';
import type { SchemaCheck, SchemaVerdict } from './schema-thread';

const HEAP_MB = 1024;

const inTurn = pLimit(1);
let thread: Worker | undefined;

/** `input` is JSON, or undefined if the input is not that. */
export async function breaksSchema(schemaPath: string, input: string | undefined): Promise<Unmet | undefined> {
  const unmet = (reason: string): Unmet => ({ precondition: 'input_schema', reason });
  if (input === undefined) {
    return unmet(
      `the input is not JSON in UTF-8, of at most ${LIMITS.sourceInputBytes} bytes and ${LIMITS.nesting} levels`,
    );
  }
  const { misfit, unusable } = await inTurn(async () => ask({ schema: await readSchema(schemaPath), input })).catch(
    (error: unknown): SchemaVerdict => ({ unusable: messageOf(error) }),
  );
  if (unusable !== undefined) return unmet(`the schema ${schemaPath} cannot be used: ${unusable}`);
  return misfit === undefined ? undefined : unmet(`the input fails its schema: ${misfit}`);
}

async function readSchema(path: string): Promise<string> {
  const file = await stat(path);
  if (!file.isFile() || file.size > LIMITS.fileBytes)
    throw new Error(`it is not a file of at most ${LIMITS.fileBytes} bytes`);
  return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path));
}

async function ask(check: SchemaCheck): Promise<SchemaVerdict> {
  const resourceLimits = { maxOldGenerationSizeMb: HEAP_MB };
  thread ??= new Worker(join(__dirname, 'schema-thread.js'), { resourceLimits }).on(
    'error',
    () => (thread = undefined),
  );
  thread.postMessage(check);
  const [verdict] = (await once(thread, 'message')) as [SchemaVerdict];
  thread?.unref();
  return verdict;
}
