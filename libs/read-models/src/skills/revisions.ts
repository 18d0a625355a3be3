import { Like } from 'typeorm';
import { NO_IDS, type LoggedEvent, type Page, type Revision } from '#libs/contracts';
import type { Projection } from '../projection';
import type { Paging, ReadModels } from '../queries';

type RevisionRow = Omit<Revision, 'diff'>;

function idsOf(event: LoggedEvent): readonly string[] {
  if (event.type === 'runner.saved') return [`runner/${event.subject}/${event.data.revision}`];
  return event.type === 'monitor.saved' ? [`monitor/${event.subject}/${event.data.revision}`] : NO_IDS;
}

function evolve(row: RevisionRow | null, event: LoggedEvent): RevisionRow | null {
  if (event.type !== 'runner.saved' && event.type !== 'monitor.saved') return row;
  const { revision, by, file, definition } = event.data;
  return { name: event.subject, revision, saved_at: event.time, by, file, definition: { ...definition } };
}

export const revisions: Projection<RevisionRow> = { name: 'revisions', initial: null, idsOf, evolve };

/** Newest first, each with the definition that came before it. */
export async function listRevisions(
  models: ReadModels,
  { kind, name }: { kind: 'runner' | 'monitor'; name: string },
  paging: Paging,
): Promise<Page<RevisionRow & { before?: object }>> {
  const filter = { subject: name, id: Like(`${kind}/%`) };
  const { items, next_cursor } = await models.newestFirst(revisions, paging, filter);
  const older =
    next_cursor === null ? [] : (await models.newestFirst(revisions, { limit: 1, cursor: next_cursor }, filter)).items;
  const rows = [...items, ...older];
  return { items: items.map((row, index) => ({ ...row, before: rows[index + 1]?.definition })), next_cursor };
}
