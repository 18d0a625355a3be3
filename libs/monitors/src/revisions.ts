import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Refusal, type FrozenProbe, type MonitorDefinition, type NewEvent, type Read } from '#libs/contracts';
import { resolution, sighting, stateChange } from './conclude';
import { monitorFileStream, requireMonitor } from './file';
import { monitorStream } from './monitor';
import { networkOf, proberOf } from './prober';
import { millis } from './rules';
import { iso } from './time';
import { NO_EVIDENCE_YET } from './wording';

export interface SavedMonitor {
  definition: MonitorDefinition;
  file: string | null;
}

interface Saving {
  /** As it is once the same apply's settings have taken effect. */
  externalCheckUrl: string;
  by: string;
}

export interface ApplyMonitors extends Saving {
  monitors: SavedMonitor[];
  /** The names of the monitors to remove. */
  remove: string[];
}

/** Freezes a revision of each monitor that changed. */
export function applyMonitors(read: Read, { monitors, remove, ...saving }: ApplyMonitors, now: Date): NewEvent[] {
  // A refusal ends a decision. With everything read first, one round trip finds each stream that is not cached.
  for (const { definition } of monitors) {
    read(monitorFileStream, definition.monitor);
    for (const { prober } of Object.values(definition.probes)) proberOf(read, prober);
  }
  return [
    ...monitors.flatMap((monitor) => saveMonitor(read, monitor, saving, now.getTime())),
    ...remove.flatMap((name) => removeMonitor(read, name, saving.by, now.getTime())),
  ];
}

function saveMonitor(read: Read, monitor: SavedMonitor, saving: Saving, now: number): NewEvent[] {
  const { definition, file } = monitor;
  const name = definition.monitor;
  const saved = read(monitorFileStream, name);
  if (saved && !saved.removed && saved.file === file && isDeepStrictEqual(saved.definition, definition)) return [];
  const standing = read(monitorStream, name);
  return [
    revision(read, monitor, saving, !saved?.paused, now),
    ...forgetState(read, name, NO_EVIDENCE_YET, now),
    ...(definition.production ? [] : sighting(name, standing)),
  ];
}

function forgetState(read: Read, name: string, reason: string, since: number): NewEvent[] {
  return stateChange(name, read(monitorStream, name).state, { state: 'unknown', reason, since, excused: true });
}

function revision(read: Read, monitor: SavedMonitor, saving: Saving, enabled: boolean, now: number): NewEvent {
  const { definition, file } = monitor;
  const { monitor: name, interval } = definition;
  const data = {
    monitor: name,
    revision: (read(monitorFileStream, name)?.revision ?? 0) + 1,
    definition,
    file,
    probes: withCanaries(definition, assigned(read, definition), saving.externalCheckUrl, enabled),
    first_slot_at: iso(firstSlot(name, millis(interval), now)),
    by: saving.by,
  };
  return { type: 'monitor.saved', subject: name, data };
}

/** The name fixes the phase, so monitors are spread over their interval, and each keeps its beat through a change. */
function firstSlot(name: string, interval: number, now: number): number {
  const phase = createHash('sha256').update(name).digest().readUIntBE(0, 6) % interval;
  return Math.ceil((now - phase) / interval) * interval + phase;
}

function assigned(read: Read, { monitor, probes }: MonitorDefinition): FrozenProbe[] {
  return Object.entries(probes).map(([probe, { prober, canary_url }]) => {
    const found = proberOf(read, prober);
    if (!found || found.status === 'revoked') {
      throw new Refusal(
        'invalid',
        `The probe ${probe} of the monitor ${monitor} names the prober ${prober}, which ` +
          `${found ? 'is revoked' : 'does not exist'}. \`midwatch probers\` lists their ids.`,
      );
    }
    return { probe, prober, network: networkOf(found), canary_url: canary_url || null, canary_filled: false };
  });
}

function withCanaries(
  definition: MonitorDefinition,
  probes: FrozenProbe[],
  url: string,
  enabled: boolean,
): FrozenProbe[] {
  const hasEvidence = probes.some(({ network, canary_url }) => canary_url !== null || network !== probes[0]?.network);
  if (!definition.production || hasEvidence) return probes;
  if (url !== '') return probes.map((probe) => ({ ...probe, canary_url: url, canary_filled: true }));
  if (!enabled) return probes;
  throw new Refusal(
    'invalid',
    `The monitor ${definition.monitor} has one network and no canary, and external_check_url is empty. Set ` +
      'external_check_url, give a probe a canary_url, add a probe on another network, or set `production: false`.',
  );
}

function removeMonitor(read: Read, name: string, by: string, now: number): NewEvent[] {
  const standing = read(monitorStream, name);
  if (standing.status === 'absent') return [];
  return [
    ...standing.known.filter(({ resolved }) => !resolved).map(({ outage }) => resolution(name, outage, now)),
    ...sighting(name, standing),
    { type: 'monitor.removed', subject: name, data: { monitor: name, by } },
  ];
}

/** An open outage stays open: only passing slots resolve it. */
export function pauseMonitor(read: Read, data: { monitor: string; by: string }, now: Date): NewEvent[] {
  const name = data.monitor;
  if (requireMonitor(read, name).paused) return [];
  return [
    { type: 'monitor.paused', subject: name, data },
    ...forgetState(read, name, 'it is paused', now.getTime()),
    ...sighting(name, read(monitorStream, name)),
  ];
}

/** It starts a revision, so the pause is no run of silent slots, and filled canaries follow the setting. */
export function resumeMonitor(read: Read, { monitor, ...saving }: Saving & { monitor: string }, now: Date): NewEvent[] {
  const saved = requireMonitor(read, monitor);
  if (!saved.paused) return [];
  return [
    { type: 'monitor.resumed', subject: monitor, data: { monitor, by: saving.by } },
    revision(read, saved, saving, true, now.getTime()),
  ];
}
