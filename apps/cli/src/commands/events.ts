import type { CloudEvent, FeedQuery } from '#libs/contracts';
import { clientFor } from '../connection';
import type { ListOptions } from '../options';
import { printList } from '../output/list';
import { write } from '../output/streams';
import { type Columns, plainRow, printTable } from '../output/table';
import { jsonText } from '../output/text';

const COLUMNS: Columns<CloudEvent> = {
  POSITION: (event) => event.position,
  TIME: (event) => event.time,
  TYPE: (event) => event.type,
  SUBJECT: (event) => event.subject,
  DATA: (event) => jsonText(event.data),
};

export async function events(options: ListOptions & FeedQuery & { follow?: boolean }): Promise<void> {
  const client = await clientFor(options);
  const query = { type: options.type, subject: options.subject, after: options.after, since: options.since };
  if (!options.follow) {
    return printList(options, {
      fetch: (limit) => client.events(query, limit),
      show: (items) => printTable(items, COLUMNS),
      none: Object.values(query).some(Boolean)
        ? 'No event matches. With no filter, this shows which types and subjects there are.'
        : 'No events.',
    });
  }

  let left = options.limit ?? Infinity;
  for await (const event of client.follow(query)) {
    const line = options.json ? jsonText(event) : plainRow(event, COLUMNS).join('\t');
    if (!(await write(process.stdout, `${line}\n`)) || --left === 0) return;
  }
}
