import { NO_IDS, type LoggedEvent, type Monitor } from '#libs/contracts';
import { NO_EVIDENCE_YET, changedMonitor } from '#libs/monitors';
import type { Projection } from '../projection';

const PAUSED = 'it is paused';

function evolve(monitor: Monitor | null, event: LoggedEvent): Monitor | null {
  switch (event.type) {
    case 'monitor.saved': {
      const { monitor: name, revision, definition, file, probes, first_slot_at } = event.data;
      const { state = 'unknown', since = event.time, paused = false } = monitor ?? {};
      const reason = paused ? PAUSED : NO_EVIDENCE_YET;
      const title = definition.title ?? null;
      return { name, title, state, reason, since, paused, revision, file, definition, probes, first_slot_at };
    }
    case 'monitor.state_changed': {
      const { state, reason, since } = event.data;
      return monitor && { ...monitor, state, reason, since };
    }
    case 'monitor.paused':
      return monitor && { ...monitor, paused: true, reason: PAUSED, since: event.time };
    case 'monitor.resumed':
      return monitor && { ...monitor, paused: false };
    default:
      return null;
  }
}

export const monitors: Projection<Monitor> = {
  name: 'monitors',
  initial: null,
  idsOf: (event) => (event.type === 'monitor.state_changed' ? [event.data.monitor] : changedMonitor(event)),
  evolve,
};

/**
 * The index of batches: one row for each, which names its monitors. An id starts with the arrival time, so a slot's
 * batches are a range of ids. A row for each monitor would double what an attempt costs.
 */
export const batches: Projection<string[]> = {
  name: 'batches',
  initial: null,
  idsOf: (event) => (event.type === 'attempts.recorded' ? [`${event.time}/${event.position}`] : NO_IDS),
  evolve: (_, event) => (event.type === 'attempts.recorded' ? [...new Set(event.data.monitor)] : null),
};
