import { NAME, NO_IDS, Refusal, cut, type Fact, type Read, type StreamKind } from '#libs/contracts';
import type { Revision } from './rules';

/** A monitor's latest revision. It is a stream of its own, so that no arrival writes it. */
export interface MonitorFile extends Revision {
  file: string | null;
  paused: boolean;
  removed: boolean;
}

export function changedMonitor(event: Fact): readonly string[] {
  switch (event.type) {
    case 'monitor.saved':
    case 'monitor.paused':
    case 'monitor.resumed':
    case 'monitor.removed':
      return [event.data.monitor];
    default:
      return NO_IDS;
  }
}

export const monitorFileStream: StreamKind<MonitorFile | null> = {
  name: 'monitor-file',
  initial: null,
  idsOf: changedMonitor,
  evolve(state, event) {
    if (event.type === 'monitor.saved') {
      const { revision, definition, file, probes, first_slot_at } = event.data;
      return { revision, definition, file, probes, first_slot_at, paused: state?.paused ?? false, removed: false };
    }
    return state && { ...state, paused: event.type === 'monitor.paused', removed: event.type === 'monitor.removed' };
  },
};

export function noSuchMonitor(name: string): Refusal {
  return new Refusal('not_found', `No monitor is named "${cut(name, 80)}". \`midwatch status\` lists them.`);
}

export function requireMonitor(read: Read, name: string): MonitorFile {
  const saved = NAME.test(name) ? read(monitorFileStream, name) : null;
  if (!saved || saved.removed) throw noSuchMonitor(name);
  return saved;
}
