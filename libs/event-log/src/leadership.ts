import type { Database, Session, Sql } from './database';

const LEASE_MS = 15_000;
const RENEW_MS = 6000;
const LOCK_CLASS = 1836540024;

/**
 * The lease that makes one replica of a service the active one. It is a session's lock: a killed holder loses it at
 * once, and a frozen or cut-off one when PostgreSQL ends its idle session. It only saves work. The guards keep two
 * active replicas correct.
 */
export class Leadership {
  private session: Session | undefined;
  private held = false;
  private asking: Promise<AbortSignal | undefined> | undefined;

  constructor(
    private readonly database: Database,
    private readonly role: string,
  ) {}

  /** A signal that aborts when the lease is lost, or undefined while another replica holds it. */
  acquire(): Promise<AbortSignal | undefined> {
    return (this.asking ??= this.ask().finally(() => (this.asking = undefined)));
  }

  private async ask(): Promise<AbortSignal | undefined> {
    const session = this.session && !this.session.ended.aborted ? this.session : await this.connect();
    if (!this.held) {
      const lock = `select 1 where pg_try_advisory_lock(${LOCK_CLASS}, abs(hashtext($1)))`;
      this.held = (await session.query(lock, [this.role])).length > 0;
    }
    return this.held ? session.ended : undefined;
  }

  release(): void {
    this.session?.end();
  }

  private async connect(): Promise<Session> {
    this.held = false;
    const session = (this.session = await this.database.session());
    const renewal = setInterval(() => void session.query('select').catch(() => session.end()), RENEW_MS);
    session.ended.addEventListener('abort', () => clearInterval(renewal));
    await session.query(`set idle_session_timeout = ${LEASE_MS}`);
    return session;
  }
}

/** Those of `roles` whose lease some replica holds. */
export async function activeRoles(sql: Sql, roles: readonly string[]): Promise<string[]> {
  const rows = await sql.query<{ role: string }>(
    `select role from unnest($1::text[]) as role
     join pg_locks on locktype = 'advisory' and classid = ${LOCK_CLASS} and objid = abs(hashtext(role))::oid
     join pg_database d on d.oid = database and datname = current_database()`,
    [roles],
  );
  return rows.map(({ role }) => role);
}
