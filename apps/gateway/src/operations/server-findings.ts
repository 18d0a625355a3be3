// What `doctor` says about PostgreSQL and NATS.
import type { Broker } from '#libs/bus';
import type { Finding, Health } from '#libs/contracts';
import type { Database } from '#libs/event-log';

const WORRYING_SKEW_MS = 5000;
const SERVERS = { postgres: 'DATABASE_URL', nats: 'NATS_URL' };

/** This process's loops fail too while a server does, so they are listed only when both servers are sound. */
export async function serverFindings({ checks }: Health, broker: Broker): Promise<Finding[]> {
  const findings = Object.entries(SERVERS).map(([check, variable]): Finding => {
    const answer = checks[check] ?? 'ok';
    if (answer === 'ok') return { check, level: 'ok', detail: 'It answers.' };
    return { check, level: 'error', detail: answer, fix: `Start it, or correct ${variable}. \`up\` restarts its own.` };
  });
  if (checks.nats === 'ok' && !(await hasJetStream(broker))) {
    const fix = 'Start nats-server with --jetstream, or add `jetstream { store_dir: DIR }` to its configuration.';
    findings.push({ check: 'jetstream', level: 'error', detail: 'It is off, so no run or page can travel.', fix });
  }
  if (findings.some(({ level }) => level === 'error')) return findings;
  const failing = Object.entries(checks).filter(([, answer]) => answer !== 'ok');
  const fix = "It is tried again by itself. If this lasts, read the gateway's log.";
  return [...findings, ...failing.map(([check, detail]): Finding => ({ check, level: 'error', detail, fix }))];
}

async function hasJetStream(broker: Broker): Promise<boolean> {
  const { connection, manager } = await broker.link();
  // A server without it may still lead to one that has it, as a leaf node does.
  return (
    connection.info?.jetstream === true ||
    manager.getAccountInfo().then(
      () => true,
      () => false,
    )
  );
}

export async function durabilityFindings(database: Database): Promise<Finding[]> {
  const off = await database.query<{ name: string }>(
    "select name from pg_settings where name in ('fsync', 'synchronous_commit') and setting = 'off'",
  );
  const detail = 'A power cut can lose events that were answered.';
  return off.map(({ name }) => ({
    check: 'durability',
    level: 'warning',
    detail,
    fix: `Turn on PostgreSQL's ${name}.`,
  }));
}

/** Slots follow the services' clocks, and leases and probers' contacts the database's. */
export async function clockFindings(database: Database): Promise<Finding[]> {
  const asked = Date.now();
  const [row] = await database.query<{ now: Date }>('select clock_timestamp() as now');
  const [theirs, answered] = [row?.now.getTime() ?? asked, Date.now()];
  // The time that the query took is no skew.
  const skewMs = Math.max(asked - theirs, theirs - answered);
  if (skewMs < WORRYING_SKEW_MS) return [];
  const detail = `The gateway's clock is ${Math.round(skewMs / 1000)} s ${asked > theirs ? 'ahead of' : 'behind'} PostgreSQL's.`;
  return [{ check: 'clock', level: 'warning', detail, fix: 'Turn on NTP on both hosts: `timedatectl set-ntp true`.' }];
}
