import type { Token, TokenRequest } from '#libs/contracts';
import { clientFor } from '../connection';
import type { ListOptions, Options } from '../options';
import { printList } from '../output/list';
import { note, printResult } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { seconds } from '../output/text';

const COLUMNS: Columns<Token> = {
  ID: (token) => token.token_id,
  ROLE: (token) => token.role,
  CREATED: (token) => seconds(token.created_at),
  NAME: (token) => token.name,
};

export async function list(options: ListOptions): Promise<void> {
  const client = await clientFor(options);
  await printList(options, {
    fetch: (limit) => client.tokens(limit),
    show: (items) => printTable(items, COLUMNS),
    none: 'No tokens. Make one with `midwatch tokens create --role ROLE`.',
  });
}

export async function create(options: Options & TokenRequest): Promise<void> {
  const client = await clientFor(options);
  const created = await client.createToken({ role: options.role, name: options.name });
  note(`Created ${created.token_id} with the role ${created.role}. Keep the token now: it is shown this once.`);
  printResult(options, created, created.token);
}

export async function revoke(id: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  await client.revokeToken(id);
  printResult(options, { token_id: id, revoked: true }, `Revoked ${id}.`);
}
