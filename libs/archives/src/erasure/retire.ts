// Before an erasure, the name goes out of service in the ordinary way, so that nothing is about to say it again.
import { setTimeout as delay } from 'node:timers/promises';
import { INSTALLATION, Refusal, type NewEvent, type Read } from '#libs/contracts';
import { headOf, lagsOf, type EventLog, type Sql } from '#libs/event-log';
import { applyMonitors, monitorFileStream } from '#libs/monitors';
import { applyDefinitions, cancelRun, isOpen, runStream, runbookStream } from '#libs/runs';

/** Longer than a command has between SIGTERM and SIGKILL. */
const PATIENCE_MS = 30_000;
const QUIET_MS = 400;
/** A service that takes longer to pass the removal is down, and will read the tombstones instead. */
const SERVICES_PATIENCE_MS = 5000;
const PAGE = 1000;

interface Retire {
  name: string;
  by: string;
}

export function requireKnown(read: Read, name: string): void {
  if (name === INSTALLATION)
    throw new Refusal('invalid', `"${name}" stands for the installation, which cannot be erased.`);
  if (read(runbookStream, name) ?? read(monitorFileStream, name)) return;
  throw new Refusal('not_found', `No runner or monitor has a history as "${name}". \`midwatch status\` lists them.`);
}

function remove(read: Read, { name, by }: Retire, now: Date): NewEvent[] {
  return [
    ...applyDefinitions(read, { runners: [], remove: [name], by }, now),
    ...applyMonitors(read, { monitors: [], remove: [name], externalCheckUrl: '', by }, now),
  ];
}

function cancelIfOpen(read: Read, command: { run_id: string; by: string }): NewEvent[] {
  return isOpen(read(runStream, command.run_id)) ? cancelRun(read, command) : [];
}

/** Removes it, cancels its runs, and waits until the services have said their last about it. */
export async function retire(sql: Sql, log: EventLog, command: Retire, interrupted: AbortSignal): Promise<void> {
  const { name, by } = command;
  await log.execute(remove, command);
  const began = Date.now();
  for (let seen = await headOf(sql); Date.now() - began < PATIENCE_MS;) {
    const open = await openRuns(sql, name);
    await Promise.all(open.map((run_id) => log.execute(cancelIfOpen, { run_id, by })));
    if (open.length === PAGE) continue;
    await delay(QUIET_MS, undefined, { signal: interrupted });
    const { head, lags } = await lagsOf(sql);
    const lagging = Date.now() - began < SERVICES_PATIENCE_MS && Object.values(lags).some((lag) => head - lag < seen);
    const news = await sql.query('select from events where position > $1 and subject = $2 limit 1', [seen, name]);
    if (open.length === 0 && news.length === 0 && !lagging) return;
    if (news.length > 0) seen = head;
  }
}

/** Those that wait come first, so that cancelling one hands its turn to none. */
async function openRuns(sql: Sql, runner: string): Promise<string[]> {
  const runs = await sql.query<{ id: string }>(
    `select substr(name, 5) as id from streams
     where name ^@ 'run/' and case when strpos(snapshot, '"pool":') > 0 then snapshot::json ->> 'runner' = $1 end
     order by snapshot::json ->> 'phase' = 'waiting' desc, position desc limit ${PAGE}`,
    [runner],
  );
  return runs.map(({ id }) => id);
}
