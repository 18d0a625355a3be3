import type { Incident } from '#libs/contracts';
import { clientFor } from '../connection';
import type { ListOptions, Options } from '../options';
import { printList } from '../output/list';
import { printResult } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { seconds } from '../output/text';

/** An incident's id holds its subject and its class, so a narrow terminal does without those. */
const COLUMNS: Columns<Incident> = {
  INCIDENT: (incident) => incident.incident_id,
  SUBJECT: (incident) => incident.subject,
  CLASS: (incident) => incident.class,
  STATUS: (incident) => incident.status,
  PAGED: (incident) => (incident.paged ? 'yes' : 'no'),
  OPENED: (incident) => seconds(incident.opened_at),
  SYMPTOM: (incident) => incident.symptom,
};

export async function list(options: ListOptions): Promise<void> {
  const client = await clientFor(options);
  await printList(options, {
    fetch: (limit) => client.incidents(limit),
    show: (items) => printTable(items, COLUMNS, ['CLASS', 'SUBJECT']),
    none: 'No incidents.',
  });
}

export async function acknowledge(id: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  printIncident(await client.acknowledge(id), options);
}

export async function resolve(id: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  printIncident(await client.resolve(id), options);
}

function printIncident(incident: Incident, options: Options): void {
  printResult(options, incident, `Incident ${incident.incident_id} of ${incident.subject} is ${incident.status}.`);
}
