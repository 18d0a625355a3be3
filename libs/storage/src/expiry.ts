import { INSTALLATION, NO_IDS, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { monitorStream } from '#libs/monitors';
import { DAY_MS, readSettings } from '#libs/runs';

/** How far the deletion of runs' output has come. */
export const expiryStream: StreamKind<{ until: string; through: number } | null> = {
  name: 'expiry',
  initial: null,
  idsOf: (event) => (event.type === 'retention.output_expired' ? [INSTALLATION] : NO_IDS),
  evolve: (state, event) => (event.type === 'retention.output_expired' ? event.data : state),
};

export const startOfDay = (time: number): number => Math.floor(time / DAY_MS) * DAY_MS;

/** What is older than this may go. Whole UTC days go at once. Undefined while the owner has not opted in. */
export function cutoffOf(read: Read, now: Date): Date | undefined {
  const { retention } = readSettings(read);
  return retention === undefined ? undefined : new Date(startOfDay(now.getTime() - retention * 1000));
}

/** It stands in for every attempt before it. The guard sees to it that none arrives in between. */
export function checkpointMonitor(read: Read, monitor: string): NewEvent[] {
  return [
    { type: 'monitor.checkpointed', subject: monitor, data: { monitor, standing: read(monitorStream, monitor) } },
  ];
}
