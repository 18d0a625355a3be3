import { ArchiveReader, damaged, type End, type Header } from '#libs/archive-file';
import { Refusal, cut, messageOf, type Imported } from '#libs/contracts';
import { Outage, headOf, type Database, type Session, type Sql } from '#libs/event-log';
import { appendRecord, projectorReaches, type Operation } from '../operation';
import { parseRecord, type ArchiveRecord } from '../records';
import { moveIntoLog, moveTexts, refuseCollisions } from './commit';
import { OWN_KINDS, Stage } from './stage';

const PAGE_RECORDS = 1000;
const PAGE_CHARS = 2 * 1024 * 1024;

/** An archive that was found whole. Whoever has one must `release` it, whether or not they commit it. */
interface VerifiedArchive {
  commit(operation: Operation): Promise<Imported>;
  release(): void;
}

type Contents = Omit<Imported, 'repeated'>;

/** Reads, checks and folds all of an archive. It takes no lock, and changes nothing. */
export async function verifyArchive(
  database: Database,
  kinds: Operation['kinds'],
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
): Promise<VerifiedArchive> {
  const session = await database.session();
  try {
    const stage = new Stage(session, kinds);
    await stage.create();
    const reader = new ArchiveReader(chunks);
    await fill(stage, reader);
    const { exported_at } = reader.header as Header;
    const { events } = stage;
    await stage.close(exported_at).catch(refuseContents);
    const contents = { sha256: (reader.end as End).sha256, events, ...(await countsOf(stage)) };
    return {
      commit: (operation) => commit(session, stage, contents, exported_at, operation),
      release: () => session.end(),
    };
  } catch (error) {
    session.end();
    throw error;
  }
}

async function fill(stage: Stage, reader: ArchiveReader): Promise<void> {
  let page: ArchiveRecord[] = [];
  let chars = 0;
  let number = 1;
  for await (const lines of reader.records()) {
    for (const line of lines) {
      const record = parseRecord(line);
      number += 1;
      if (typeof record === 'string') throw damaged(`is damaged at line ${number}: ${record}`);
      page.push(record);
      chars += line.length;
    }
    if (page.length < PAGE_RECORDS && chars < PAGE_CHARS) continue;
    await stage.add(page).catch(refuseContents);
    [page, chars] = [[], 0];
  }
  await stage.add(page).catch(refuseContents);
}

/** An event can have the right shape and still make no sense, such as one with a time that is none. */
function refuseContents(error: unknown): never {
  const { code = '' } = (error as { cause?: { code?: string } }).cause ?? (error as { code?: string });
  const isOfServer = error instanceof Outage || /^(?!2[23])[0-9A-Z]{5}$/.test(code);
  if (isOfServer || error instanceof Refusal) throw error;
  throw damaged(`has an event that makes no sense (${cut(messageOf(error), 200)})`);
}

async function countsOf({ sql, snapshots }: Stage): Promise<Pick<Imported, 'runners' | 'monitors' | 'runs'>> {
  await sql.query(`analyze ${snapshots.table}, staged_events, staged_output, staged_steps`);
  const current = (kind: string): string =>
    `count(*) filter (where case when name ^@ '${kind}/' then snapshot::json ->> 'removed' = 'false' end)`;
  const [counts] = await sql.query<Contents>(
    `select ${current('runbook')} as runners, ${current('monitor-file')} as monitors,
            count(*) filter (where name ^@ 'run/') as runs from ${snapshots.table}`,
  );
  return counts as Contents;
}

async function commit(
  sql: Session,
  stage: Stage,
  contents: Contents,
  exported_at: string,
  operation: Operation,
): Promise<Imported> {
  const { sha256 } = contents;
  // One import at a time, so that the same archive twice at once is a repeat and no conflict.
  await sql.query("select pg_advisory_lock(hashtext('midwatch import'))");
  if (await wasImported(sql, sha256)) return { ...contents, repeated: true };
  await refuseCollisions(stage);

  await sql.query('begin');
  await moveTexts(stage);
  await sql.query(
    `delete from ${stage.snapshots.table}
     where split_part(name, '/', 1) <> all ($1) and not name ^@ 'skill/'`,
    [OWN_KINDS],
  );
  await sql.query('select lock_log()');
  // Again, now that nothing can be saved meanwhile.
  await refuseCollisions(stage);
  await sql.query(`delete from ${stage.snapshots.table} where name ^@ 'skill/'`);
  const base = await headOf(sql);
  await moveIntoLog(stage, base, operation);
  const data = { sha256, exported_at, events: stage.events, by: operation.by };
  await appendRecord(sql, { type: 'archive.imported', data });
  operation.interrupted.throwIfAborted();
  await sql.query('commit');

  await projectorReaches(sql, base + stage.events, (reached) =>
    operation.onProgress('projecting', Math.max(reached - base, 0), stage.events),
  );
  return { ...contents, repeated: false };
}

async function wasImported(sql: Sql, sha256: string): Promise<boolean> {
  const found = await sql.query("select from events where type = 'archive.imported' and data ->> 'sha256' = $1", [
    sha256,
  ]);
  return found.length > 0;
}
