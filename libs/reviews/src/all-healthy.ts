// Mail leaves the installation, so these give numbers, and no monitor's or prober's name.
import type { HeartbeatState } from '#libs/contracts';

export interface Vitals {
  /** Those that are enrolled. */
  probers: number;
  silentProbers: number;
  /** Those that are active. */
  monitors: number;
  unhealthyMonitors: number;
  /** Active monitors with `production: false`. */
  unvouchedMonitors: number;
  openIncidents: number;
  heartbeat: HeartbeatState;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Each thing that keeps the all-healthy digest back. */
function ailments({ silentProbers, unhealthyMonitors, openIncidents, heartbeat }: Vitals): string[] {
  return [
    silentProbers > 0 && `${counted(silentProbers, 'prober')} out of contact`,
    unhealthyMonitors > 0 && `${counted(unhealthyMonitors, 'monitor')} not healthy`,
    openIncidents > 0 && `${counted(openIncidents, 'incident')} open`,
    heartbeat === 'unacknowledged' && 'the outside heartbeat not acknowledged',
  ].filter((ailment) => ailment !== false);
}

function evidenceLines({ unvouchedMonitors: count }: Vitals): string[] {
  return count > 0 ? [`${counted(count, 'monitor')} ${count === 1 ? 'lacks' : 'lack'} independent evidence.`] : [];
}

/** What the review says of them. */
export function vitalLines(vitals: Vitals): string[] {
  const found = ailments(vitals);
  return [...(found.length > 0 ? [`Needs a look: ${found.join(', ')}.`] : []), ...evidenceLines(vitals)];
}

/** Undefined unless all is well: its absence is the signal. */
export function allHealthyText(vitals: Vitals): string | undefined {
  if (ailments(vitals).length > 0) return undefined;
  return [
    'All healthy',
    '',
    `${counted(vitals.probers, 'prober')} in contact, ${counted(vitals.monitors, 'monitor')} healthy, and no incident open.`,
    vitals.heartbeat === 'unset' ? 'No outside heartbeat is set.' : 'The outside heartbeat was acknowledged.',
    ...evidenceLines(vitals),
    '',
    'This mail comes with each review, and only while all of that holds. If it does not come, run: midwatch status',
  ].join('\n');
}
