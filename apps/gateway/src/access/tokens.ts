import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { INSTALLATION, Refusal, type NewToken, type Token, type TokenRequest } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import type { Caller } from '../http/route';

const TOKEN = /^mw_([0-9a-f]{12})_[\w-]+$/;

export const OWNER: Caller = { name: 'owner', role: 'admin' };

/** A token is 256 random bits, so a fast hash is as good as a slow one. */
function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('hex');
}

function sameHash(a: string, b: string): boolean {
  return timingSafeEqual(Buffer.from(a), Buffer.from(b));
}

/** The log records that a token was made or revoked. Only its hash is stored, and not there. */
@Injectable()
export class Tokens {
  private readonly ownerHash = process.env.MIDWATCH_TOKEN ? hashOf(process.env.MIDWATCH_TOKEN) : undefined;

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
  ) {}

  async identify(token: string): Promise<Caller | undefined> {
    const hash = hashOf(token);
    if (this.ownerHash !== undefined && sameHash(hash, this.ownerHash)) return OWNER;
    const id = TOKEN.exec(token)?.[1];
    if (id === undefined) return undefined;
    const token_id = `tok_${id}`;
    const [found] = await this.database.query<Caller & { hash: string }>({
      name: 'token',
      text: 'select name, role, hash from tokens where token_id = $1',
      values: [token_id],
    });
    return found && sameHash(hash, found.hash) ? { token_id, name: found.name, role: found.role } : undefined;
  }

  async create(request: TokenRequest, by: string): Promise<NewToken> {
    const id = randomBytes(6).toString('hex');
    const token = `mw_${id}_${randomBytes(32).toString('base64url')}`;
    const token_id = `tok_${id}`;
    const { role, name = token_id } = request;
    // Recorded first, so that no token works without a record.
    await this.log.record({ type: 'token.created', subject: INSTALLATION, data: { token_id, name, role, by } });
    const created_at = new Date().toISOString();
    await this.database.query('insert into tokens values ($1, $2, $3, $4, $5)', [
      token_id,
      hashOf(token),
      name,
      role,
      created_at,
    ]);
    return { token_id, name, role, created_at, token };
  }

  async revoke(token_id: string, by: string): Promise<void> {
    const removed = await this.database.query('delete from tokens where token_id = $1 returning 1', [token_id]);
    if (removed.length === 0)
      throw new Refusal('not_found', 'No token has that id. `midwatch tokens list` shows them.');
    await this.log.record({ type: 'token.revoked', subject: INSTALLATION, data: { token_id, by } });
  }

  async list(after: string, limit: number): Promise<Token[]> {
    const rows = await this.database.query<Omit<Token, 'created_at'> & { created_at: Date }>(
      'select token_id, name, role, created_at from tokens where token_id > $1 order by token_id limit $2',
      [after, limit],
    );
    return rows.map((row) => ({ ...row, created_at: row.created_at.toISOString() }));
  }
}
