import { Client as Postgres } from 'pg';
import { LIMITS, type Assignment, type ProbeAttempt } from '#libs/contracts';
import { SigningProber, startUp, type TestUp } from '#libs/testing';

export const NETWORKS = ['home', 'cloud', 'far'];

/** An attempt as a prober reports a passing HTTPS check, with timings that vary as real ones do. */
export function passingAttempt(
  { monitor, revision, probe }: Pick<Assignment, 'monitor' | 'revision' | 'probe'>,
  slot: number,
): ProbeAttempt {
  const about = (ms: number): number => Math.round(ms * (0.5 + Math.random()));
  const timings = { dns_ms: about(10), connect_ms: about(30), tls_ms: about(60), first_byte_ms: about(200) };
  const duration_ms = timings.first_byte_ms + about(100);
  return {
    monitor,
    revision,
    slot,
    probe,
    number: 1,
    passed: true,
    duration_ms,
    ...timings,
    status: 200,
    cert_days: about(60),
  };
}

/** A real `midwatch up` of its own, so that thousands of monitors slow no other measure. */
export class Fleet {
  private constructor(
    readonly up: TestUp,
    readonly probers: SigningProber[],
    private readonly postgres: Postgres,
  ) {}

  static async use<T>(networks: number, work: (fleet: Fleet) => Promise<T>): Promise<T> {
    const up = await startUp();
    const postgres = new Postgres(up.databaseUrl);
    try {
      await postgres.connect();
      await up.client.save({ external_check_url: `${up.url}/health` });
      const probers = await Promise.all(NETWORKS.slice(0, networks).map((label) => SigningProber.create(up, label)));
      return await work(new Fleet(up, probers, postgres));
    } finally {
      await postgres.end();
      await up.stop();
    }
  }

  /** Applies monitors that each have a probe on every network. */
  async watch(count: number, keys: Record<string, unknown>): Promise<void> {
    const probes = Object.fromEntries(this.probers.map(({ id }, index) => [NETWORKS[index] as string, { prober: id }]));
    const documents = Array.from({ length: count }, (_, index) => ({
      body: { monitor: `service-${index}`, probes, ...keys },
    }));
    while (documents.length > 0)
      await this.up.client.apply({ documents: documents.splice(0, LIMITS.documentsPerApply) });
  }

  async value(text: string, ...values: unknown[]): Promise<number> {
    return Number((await this.postgres.query<[unknown]>({ text, values, rowMode: 'array' })).rows[0]?.[0]);
  }

  head(): Promise<number> {
    return this.value('select max(position) from events');
  }

  /** How many events the slowest service has yet to handle. */
  lag(): Promise<number> {
    return this.value('select (select max(position) from events) - min(position) from cursors');
  }

  attemptsAfter(position: number): Promise<number> {
    return this.value(
      `select sum(json_array_length(data -> 'monitor')) from events where type = 'attempts.recorded' and position > $1`,
      position,
    );
  }
}
