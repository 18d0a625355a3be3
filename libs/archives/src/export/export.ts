import { FORMAT, FORMAT_VERSION, writeArchive } from '#libs/archive-file';
import { ARCHIVE_LIMITS } from '#libs/contracts';
import { headOf, parseEvent, type Database, type Sql, type StoredEvent } from '#libs/event-log';
import type { PingAddresses } from '#libs/pings';
import { version } from '#libs/platform';
import { pagesOfLog } from '../log-pages';
import { isArchived } from '../selection';
import { Scrubber, withoutExternalCheck } from './scrubber';
import { outputRecords, stepRecords } from './texts';

export interface Export {
  secrets: string[];
  pings: PingAddresses;
  now: Date;
}

/** The bytes of an archive of the installation as it stands at one moment. */
export async function* exportArchive(database: Database, { secrets, pings, now }: Export): AsyncGenerator<Buffer> {
  const session = await database.session();
  try {
    await session.query(
      `begin isolation level repeatable read read only;
       set local idle_in_transaction_session_timeout = '${ARCHIVE_LIMITS.silenceSeconds} s'`,
    );
    const head = await headOf(session);
    const header = { version: FORMAT_VERSION, midwatch: version(), exported_at: now.toISOString(), head };
    yield* writeArchive({ format: FORMAT, ...header }, records(session, head, new Scrubber(secrets, pings)));
  } finally {
    session.end();
  }
}

async function* records(sql: Sql, head: number, scrubber: Scrubber): AsyncGenerator<string[]> {
  for await (const page of pagesOfLog(sql, 0, head)) {
    const archived = page.filter((event) => isArchived(event, () => parseEvent(event).data));
    yield archived.map((event) => eventRecord(event, scrubber));
  }
  yield* outputRecords(sql, scrubber);
  yield* stepRecords(sql, scrubber);
}

function eventRecord(event: StoredEvent, scrubber: Scrubber): string {
  const { position, time, version, type, subject, traceparent, json } = event;
  const isClean = type !== 'settings.saved' && type !== 'monitor.saved' && !scrubber.suspects(json);
  const data = isClean ? json : JSON.stringify(scrubber.data(withoutExternalCheck(parseEvent(event))));
  return (
    `{"kind":"event","position":${position},"time":"${time}","version":${version},"type":"${type}",` +
    `"subject":"${subject}","traceparent":"${traceparent}","data":${data}}`
  );
}
