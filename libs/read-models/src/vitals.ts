import { heartbeatState, proberContacts, proberStaleMs } from '#libs/checks';
import { allStreams, type Sql } from '#libs/event-log';
import { incidentStream } from '#libs/incidents';
import { monitorFileStream, monitorStream } from '#libs/monitors';
import type { Vitals } from '#libs/reviews';
import { isInContact } from '#libs/watchers';

/** How the installation stands now, by the log's snapshots. */
export async function vitalsOf(sql: Sql): Promise<Vitals> {
  const probers = (await proberContacts(sql)).filter(({ enrolled }) => enrolled);
  const [staleMs, now] = [proberStaleMs(), new Date()];
  const vitals: Vitals = {
    probers: probers.length,
    silentProbers: probers.filter(({ contact }) => !isInContact(contact, staleMs, now)).length,
    monitors: 0,
    unhealthyMonitors: 0,
    unvouchedMonitors: 0,
    openIncidents: 0,
    heartbeat: await heartbeatState(sql),
  };
  for await (const page of allStreams(sql, monitorStream)) {
    const active = page.filter(({ state }) => state.status === 'active');
    vitals.monitors += active.length;
    vitals.unhealthyMonitors += active.filter(({ state }) => state.state !== 'healthy').length;
  }
  for await (const page of allStreams(sql, monitorFileStream)) {
    const active = page.flatMap(({ state }) => (state && !state.removed && !state.paused ? state : []));
    vitals.unvouchedMonitors += active.filter(({ definition }) => !definition.production).length;
  }
  for await (const page of allStreams(sql, incidentStream)) {
    vitals.openIncidents += page.filter(({ state }) => state && state.incident.status !== 'resolved').length;
  }
  return vitals;
}
