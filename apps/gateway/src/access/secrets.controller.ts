import { Body, Controller, Param, Query } from '@nestjs/common';
import {
  INSTALLATION,
  LIMITS,
  Refusal,
  VARIABLE_NAME,
  type PageQuery,
  type Secret,
  type SecretPage,
  type SecretValue,
} from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { pageOf } from '#libs/read-models';
import { SecretStore } from '#libs/secrets';
import { By, Route, type Paged } from '../http/route';

@Controller()
export class SecretsController {
  constructor(
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
  ) {}

  @Route('GET /api/v1/secrets', {
    role: 'admin',
    summary: 'The names of the secrets',
    query: 'PageQuery',
    reply: 'SecretPage',
  })
  async list(@Query() { cursor = '', limit }: Paged<PageQuery>): Promise<SecretPage> {
    return pageOf(await this.secrets.list(cursor, limit + 1), limit, ({ name }) => name);
  }

  @Route('PUT /api/v1/secrets/:name', { role: 'admin', summary: 'Set a secret', body: 'SecretValue', reply: 'Secret' })
  async set(@Param('name') name: string, @Body() { value }: SecretValue, @By() by: string): Promise<Secret> {
    if (!VARIABLE_NAME.test(name)) {
      throw new Refusal(
        'invalid',
        "A secret's name is up to 128 letters, digits and underscores, and starts with no digit.",
      );
    }
    if (Buffer.byteLength(value) > LIMITS.secretBytes)
      throw new Refusal('too_large', `A secret may have at most ${LIMITS.secretBytes} bytes.`);
    if (value.includes('\0')) throw new Refusal('invalid', 'A secret cannot hold a NUL. Encode it as base64 first.');
    const secret = await this.secrets.set(name, value);
    await this.log.record({ type: 'secret.saved', subject: INSTALLATION, data: { name, by } });
    return secret;
  }

  @Route('DELETE /api/v1/secrets/:name', { role: 'admin', summary: 'Remove a secret', status: 204 })
  async remove(@Param('name') name: string, @By() by: string): Promise<void> {
    if (!(await this.secrets.remove(name)))
      throw new Refusal('not_found', 'No secret has that name. `midwatch secrets list` shows them.');
    await this.log.record({ type: 'secret.removed', subject: INSTALLATION, data: { name, by } });
  }
}
