import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Secret } from '#libs/contracts';
import type { Sql } from '#libs/event-log';
import { MOVED_PREFIX, fromEnvironment } from './references';

const CIPHER = 'aes-256-gcm';
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export class WrongInstallationSecret extends Error {}

/** Secrets, encrypted under the installation's secret. Nothing is cached, so a change needs no restart. */
export class SecretStore {
  private readonly sealingKey: Buffer;
  private readonly namingKey: Buffer;
  private nextReading: Promise<ReadonlyMap<string, string>> | undefined;

  constructor(
    private readonly sql: Sql,
    installationSecret: string,
  ) {
    const keyFor = (purpose: string): Buffer =>
      Buffer.from(hkdfSync('sha256', installationSecret, 'midwatch', purpose, 32));
    this.sealingKey = keyFor('secret store');
    this.namingKey = keyFor('moved secret names');
  }

  async set(name: string, value: string): Promise<Secret> {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.sealingKey, nonce).setAAD(Buffer.from(name));
    const text = Buffer.concat([cipher.update(value, 'utf8'), cipher.final()]);
    const now = new Date();
    await this.sql.query(
      'insert into secrets values ($1, $2, $3) on conflict (name) do update set sealed = $2, updated_at = $3',
      [name, Buffer.concat([nonce, cipher.getAuthTag(), text]), now],
    );
    return { name, updated_at: now.toISOString() };
  }

  async setAll(values: ReadonlyMap<string, string>): Promise<void> {
    for (const [name, value] of values) await this.set(name, value);
  }

  async remove(name: string): Promise<boolean> {
    return (await this.sql.query('delete from secrets where name = $1 returning 1', [name])).length > 0;
  }

  async list(after: string, limit: number): Promise<Secret[]> {
    const rows = await this.sql.query<{ name: string; updated_at: Date }>(
      'select name, updated_at from secrets where name > $1 order by name limit $2',
      [after, limit],
    );
    return rows.map(({ name, updated_at }) => ({ name, updated_at: updated_at.toISOString() }));
  }

  /** Every secret's value, by name. Those who ask in one turn of the event loop share a reading. */
  values(): Promise<ReadonlyMap<string, string>> {
    return (this.nextReading ??= nextTurn().then(() => this.read()));
  }

  private async read(): Promise<ReadonlyMap<string, string>> {
    this.nextReading = undefined;
    const rows = await this.sql.query<{ name: string; sealed: Buffer }>({
      name: 'secrets',
      text: 'select name, sealed from secrets',
    });
    return new Map(rows.map(({ name, sealed }) => [name, this.open(name, sealed)]));
  }

  /** Resolves `${NAME}` for this process: from the store, then from its environment. */
  async lookup(): Promise<(name: string) => string | undefined> {
    const values = await this.values();
    return (name) => values.get(name) ?? fromEnvironment(name);
  }

  /** The name for a literal that `apply` moves here. It follows the value, so saving one changes no older revision. */
  nameFor(value: string): string {
    return MOVED_PREFIX + createHmac('sha256', this.namingKey).update(value).digest('hex').slice(0, 16).toUpperCase();
  }

  private open(name: string, sealed: Buffer): string {
    const decipher = createDecipheriv(CIPHER, this.sealingKey, sealed.subarray(0, NONCE_BYTES));
    decipher.setAAD(Buffer.from(name)).setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    try {
      return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    } catch (cause) {
      const message = `The secret ${name} was saved under another MIDWATCH_SECRET. Every service needs the same one.`;
      throw new WrongInstallationSecret(message, { cause });
    }
  }
}
