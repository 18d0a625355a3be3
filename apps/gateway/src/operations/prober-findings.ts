import { proberContacts, proberStaleMs } from '#libs/checks';
import { LOCAL_PROBER, type Finding } from '#libs/contracts';
import type { Database } from '#libs/event-log';
import { monitorWarnings, type MonitorFile } from '#libs/monitors';
import { evidenceWarnings, unwatchedWarnings } from '../definitions/monitor-warnings';
import { listed, warningsAsFindings } from '../definitions/warnings';

const ADD_A_NETWORK =
  'Add a prober elsewhere with `midwatch probers add --network LABEL`, give it a probe, and drop "production: false".';

/** Whether each prober that is enrolled, or that an active monitor counts on, is in contact. */
export async function proberFindings(database: Database, monitors: MonitorFile[]): Promise<Finding[]> {
  const enrolled = (await proberContacts(database)).filter((prober) => prober.enrolled);
  const contacts = new Map(enrolled.map(({ prober_id, contact }) => [prober_id, contact]));
  const assigned = new Map<string, Set<string>>(enrolled.map(({ prober_id }) => [prober_id, new Set()]));
  for (const { probes, definition } of monitors) {
    for (const { prober } of probes)
      assigned.set(prober, (assigned.get(prober) ?? new Set<string>()).add(definition.monitor));
  }
  return [
    ...[...assigned].map(([id, names]) => contactFinding(id, contacts.get(id), [...names])),
    ...warningsAsFindings({
      watchers: await unwatchedWarnings(database),
      monitors: monitorWarnings(monitors),
    }),
    ...evidenceWarnings(monitors.map(({ definition }) => definition)).map((detail): Finding => ({
      check: 'monitors',
      level: 'warning',
      detail,
      fix: ADD_A_NETWORK,
    })),
  ];
}

function contactFinding(id: string, contact: Date | undefined, monitors: string[]): Finding {
  const check = `prober ${id}`;
  if (contact && Date.now() - contact.getTime() < proberStaleMs())
    return { check, level: 'ok', detail: 'It is in contact.' };
  const silence = contact ? `It has been silent since ${contact.toISOString()}` : 'It has never been in contact';
  const fix =
    id === LOCAL_PROBER
      ? '`midwatch up` starts it. Under `serve`, assign its probes to a prober from `midwatch probers add`.'
      : 'Start `midwatch prober` on its host, or assign its probes to another and revoke it.';
  if (monitors.length === 0) return { check, level: 'warning', detail: `${silence}.`, fix };
  return { check, level: 'error', detail: `${silence}, and has probes of ${listed(monitors)}.`, fix };
}
