import type { RunbookEntry } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { ListOptions, Options } from '../options';
import { printList } from '../output/list';
import { entriesAsMarkdown } from '../output/markdown';
import { print, printResult } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { seconds } from '../output/text';

const COLUMNS: Columns<RunbookEntry> = {
  INCIDENT: (entry) => entry.incident_id,
  SUBJECT: (entry) => entry.subject,
  CLASS: (entry) => entry.class,
  OPENED: (entry) => seconds(entry.opened_at),
  'TO DO': (entry) => lacking(entry).join(', ') || null,
  SYMPTOM: (entry) => entry.symptom,
};

export async function list(options: ListOptions & { todo?: boolean; markdown?: boolean }): Promise<void> {
  const { todo, markdown, json, limit } = options;
  if (markdown && json) throw new Failure(EXIT.usage, 'Choose one of --markdown and --json.');
  const client = await clientFor(options);
  const fetch = async (most?: number): Promise<RunbookEntry[]> =>
    todo ? (await client.entries()).filter((entry) => lacking(entry).length > 0).slice(0, most) : client.entries(most);

  // An export is whole unless a limit is asked for.
  if (markdown) return print(entriesAsMarkdown(await fetch(limit)));
  await printList(options, {
    fetch,
    show: (items) => printTable(items, COLUMNS, ['CLASS', 'SUBJECT']),
    none: todo ? 'No runbook entry is unfinished.' : 'No runbook entries. Each page starts one.',
  });
}

export async function document(id: string, options: Options & { fix?: string; prevention?: string }): Promise<void> {
  const { fix, prevention } = options;
  if (!fix && !prevention) throw new Failure(EXIT.usage, 'Give --fix TEXT, --prevention TEXT, or both.');
  const client = await clientFor(options);
  const entry = await client.document(id, { fix, prevention });
  const [rest] = lacking(entry);
  printResult(options, entry, `The entry of ${entry.incident_id} ${rest ? `still needs --${rest}` : 'is complete'}.`);
}

function lacking(entry: RunbookEntry): string[] {
  return (['fix', 'prevention'] as const).filter((part) => !entry[part]);
}
