import { type Secret, VARIABLE_NAME } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { ListOptions, Options } from '../options';
import { printList } from '../output/list';
import { printResult } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { seconds } from '../output/text';
import { readSecretValue } from '../secret-value';

const COLUMNS: Columns<Secret> = {
  SECRET: (secret) => secret.name,
  UPDATED: (secret) => seconds(secret.updated_at),
};

export async function list(options: ListOptions): Promise<void> {
  const client = await clientFor(options);
  await printList(options, {
    fetch: (limit) => client.secrets(limit),
    show: (items) => printTable(items, COLUMNS),
    none: 'No secrets. Store one with `midwatch secrets set NAME`.',
  });
}

export async function set(name: string, options: Options): Promise<void> {
  checkName(name);
  const client = await clientFor(options);
  const secret = await client.setSecret(name, await readSecretValue(name));
  printResult(options, secret, `Saved ${secret.name}. Refer to it as \${${secret.name}}.`);
}

export async function remove(name: string, options: Options): Promise<void> {
  checkName(name);
  const client = await clientFor(options);
  await client.removeSecret(name);
  printResult(options, { name, removed: true }, `Removed ${name}.`);
}

/** The message does not repeat the argument, which may be a mistaken NAME=value. */
function checkName(name: string): void {
  if (VARIABLE_NAME.test(name)) return;
  throw new Failure(
    EXIT.usage,
    `A secret's name is up to 128 letters, digits and "_", and starts with no digit. Its value comes on stdin.`,
  );
}
