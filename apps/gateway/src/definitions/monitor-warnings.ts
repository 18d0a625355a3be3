// What the overview says about how far monitors, and Midwatch itself, are watched from outside.
import { heartbeatState, proberContacts } from '#libs/checks';
import { LOCAL_PROBER, type MonitorDefinition } from '#libs/contracts';
import type { Database } from '#libs/event-log';
import { listed } from './warnings';

export async function unwatchedWarnings(database: Database): Promise<string[]> {
  const [probers, heartbeat] = await Promise.all([proberContacts(database), heartbeatState(database)]);
  if (heartbeat === 'unacknowledged') {
    return [
      "The outside heartbeat has not been acknowledged lately. Check MIDWATCH_HEARTBEAT_URL, and the digest service's log.",
    ];
  }
  if (heartbeat !== 'unset' || probers.some(({ prober_id, enrolled }) => enrolled && prober_id !== LOCAL_PROBER))
    return [];
  return [
    'A host cannot report its own death, and there is no outside prober or heartbeat. Add a prober on another ' +
      'network with `midwatch probers add --network LABEL`, or set MIDWATCH_HEARTBEAT_URL.',
  ];
}

export function evidenceWarnings(monitors: MonitorDefinition[]): string[] {
  const names = monitors.filter(({ production }) => !production).map(({ monitor }) => monitor);
  if (names.length === 0) return [];
  return [
    `With "production: false", ${listed(names)} ${names.length === 1 ? 'lacks' : 'lack'} independent evidence: ` +
      "a fault in a prober's own network can pass for an outage.",
  ];
}
