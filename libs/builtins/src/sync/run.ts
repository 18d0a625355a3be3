import { BUILTIN_LIMITS, derivedId } from '#libs/contracts';
import { Failure } from '../failure';
import type { Job, Outcome } from '../job';
import { readSourceFile, type Content } from '../reading';
import { prepare } from '../request';
import { turns } from '../turns';
import { counted } from '../words';
import { contentOf, get, hasStatus, parsed } from './fetch-page';
import type { SyncPaging, SyncSettings } from './keys';
import { positionAfter, urlAt } from './paging';
import { Writer } from './writer';

const syncTurn = turns(BUILTIN_LIMITS.syncsAtOnce);

export function run(job: Job<SyncSettings>): Promise<Outcome> {
  return syncTurn(job.signal, async () => {
    const { headers, timeout, ...identity } = job.settings;
    const source = derivedId('source', JSON.stringify(identity));
    const writer = new Writer(job, source, await job.store.cursor(source));
    const { url = '', file, paging, collection } = job.settings;
    if (file !== undefined) {
      await syncWhole(await readSourceFile(file, job.signal), writer, job);
    } else {
      const start = prepare({ url, headers }, job.expand);
      if (paging) await syncPages(start.url, start.headers, paging, writer, job);
      else await syncWhole(contentOf(await get(start.url, start.headers, job)), writer, job);
    }
    const { read, added, changed } = writer;
    const summary = `${collection}: read ${counted(read, 'item')}, ${added} new and ${changed} changed`;
    return { summary: job.dryRun ? `${summary} (dry run: none was written)` : summary, produced: added + changed };
  });
}

/** The cursor counts the items that are done, and holds only for the same content. */
async function syncWhole(content: Content, writer: Writer, job: Job<SyncSettings>): Promise<void> {
  const { batches, count, digest, notes } = await parsed(content, job);
  for (const note of notes) job.print(note);
  const [sameAs, done = 0] = writer.stored?.split(':') ?? [];
  const { incremental } = job.settings;
  if (incremental && count < Number(done)) await writer.pastItsItems(`it is at ${done}, and the source has ${count}`);
  const skipped = sameAs === digest ? Number(done) : 0;
  if (skipped > 0) job.print(`Going on after item ${skipped}.`);
  let through = 0;
  for (const batch of batches) {
    through += batch.count;
    if (through > skipped) await writer.write(batch, through < count || incremental ? `${digest}:${through}` : null);
  }
  await writer.write(undefined, incremental ? `${digest}:${count}` : null, true);
}

async function syncPages(
  start: URL,
  headers: Headers,
  paging: SyncPaging,
  writer: Writer,
  job: Job<SyncSettings>,
): Promise<void> {
  const { incremental } = job.settings;
  const isCounted = paging.type === 'page' || paging.type === 'offset';
  const visited = new Set<string | null>();
  let position = writer.stored;
  let previous: { digest: string; position: string | null } | undefined;
  if (position !== null) job.print('Going on from the stored cursor.');

  while (visited.add(position).size <= BUILTIN_LIMITS.pages) {
    const isResumed = !previous && position !== null;
    const answer = await get(urlAt(start, paging, position), headers, job).catch((error: unknown) => {
      // Some APIs have no page after the last, and some let a cursor expire.
      if (
        isResumed ? hasStatus(error, 400, 404, 410, 422) : previous && paging.type === 'page' && hasStatus(error, 404)
      )
        return undefined;
      throw error;
    });
    const page = answer && (await parsed(contentOf(answer), job));
    if (isResumed && incremental && isCounted && !page?.count)
      await writer.pastItsItems(`${paging.type} ${position} had items, and now has none`);
    if (isResumed && !answer) {
      job.print('The source no longer takes that cursor, so this run starts over.');
      position = null;
      visited.clear();
      continue;
    }
    if (!answer || !page || (isCounted && page.count === 0))
      return writer.write(undefined, incremental ? (previous?.position ?? null) : null, true);
    if (page.count > 0 && page.digest === previous?.digest)
      throw new Failure(
        `The source gave the same page twice, so it ignores "${paging.param ?? paging.type}". Check "paging.param".`,
      );
    if (paging.type === 'cursor' && !previous && page.next === undefined && page.hasMore === undefined)
      job.print(
        `The answer has no ${paging.next ?? 'next_cursor'}, so it is taken as the last page. If there are more, set "paging.next".`,
      );

    const next = positionAfter(start, paging, position, page, answer);
    const isAtRest = page.count === 0 && next === position;
    const isLast = next === null || page.hasMore === false || isAtRest || Number(next) >= Number(page.total ?? NaN);
    if (!isLast && visited.has(next)) await writer.pastItsItems('the source led back to a page that it had given');
    // An incremental sync stays on a page that is known to have items: it may grow, and must not vanish.
    const after = incremental ? (isCounted ? position : (next ?? position)) : isLast ? null : next;
    for (const batch of page.batches.slice(0, -1)) await writer.write(batch, position);
    await writer.write(page.batches.at(-1), after, isLast);
    if (isLast) return;
    previous = { digest: page.digest, position };
    position = next;
  }
  throw new Failure(
    `The source has more than ${counted(BUILTIN_LIMITS.pages, 'page')}. Run it again to go on, or ask for larger pages.`,
  );
}
