import { createHmac, randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database } from '#libs/event-log';
import { Installation } from '#libs/host';
import type { Caller } from '../http/route';
import { OWNER } from './tokens';

/** A link's code opens one session. A session is what a cookie holds. */
type Kind = 'link' | 'session';

export const LIFETIME_SECONDS: Record<Kind, number> = { link: 15 * 60, session: 30 * 86_400 };
/** Of one token's, only the newest so many last. */
const MOST_OF_A_TOKEN = 200;

/** Each stands for the token that made it: it has that token's role, and ends with it. */
@Injectable()
export class Sessions {
  /** Browsers share cookies between the ports of a host, where several installations may run. */
  readonly cookieName: string;

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
  ) {
    this.cookieName = `midwatch_${this.hashOf('cookie').slice(0, 8)}`;
  }

  async open(kind: Kind, caller: Caller): Promise<string> {
    const secret = randomBytes(32).toString('base64url');
    await this.database.query(
      `with spent as (
         delete from sessions where expires_at < now()
           or hash in (select hash from sessions where token_id = $3 and kind = $2 order by expires_at desc offset $5))
       insert into sessions values ($1, $2, $3, now() + $4 * interval '1 s')`,
      [this.hashOf(secret), kind, caller.token_id ?? this.ownerId(), LIFETIME_SECONDS[kind], MOST_OF_A_TOKEN - 1],
    );
    return secret;
  }

  identify(secret: string): Promise<Caller | undefined> {
    return this.callerOf(
      "select token_id from sessions where hash = $1 and kind = 'session' and expires_at > now()",
      secret,
    );
  }

  redeem(code: string): Promise<Caller | undefined> {
    return this.callerOf(
      "delete from sessions where hash = $1 and kind = 'link' and expires_at > now() returning token_id",
      code,
    );
  }

  async close(secret: string): Promise<void> {
    await this.database.query('delete from sessions where hash = $1', [this.hashOf(secret)]);
  }

  private async callerOf(finding: string, secret: string): Promise<Caller | undefined> {
    const [found] = await this.database.query<Partial<Caller>>(
      `with found as (${finding}) select token_id, name, role from found left join tokens using (token_id)`,
      [this.hashOf(secret)],
    );
    if (found?.token_id === this.ownerId()) return OWNER;
    return found?.role ? (found as Caller) : undefined;
  }

  /** It changes with the owner's token, which is how that one is revoked. */
  private ownerId(): string {
    return `owner_${this.hashOf(process.env.MIDWATCH_TOKEN ?? '')}`;
  }

  private hashOf(text: string): string {
    return createHmac('sha256', this.installation.secret).update(`session\n${text}`).digest('hex');
  }
}
