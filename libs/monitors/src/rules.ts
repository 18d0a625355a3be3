import type { FrozenProbe, MonitorDefinition } from '#libs/contracts';

/** A prober's clock may run this far ahead. */
export const EARLY_MS = 5000;

/** A tuple, because a monitor's snapshot is written again at every arrival. */
export type ProbeRule = [probe: string, prober: string, network: string, canary: 0 | 1];

/** What a revision says about judging attempts. Times are in milliseconds. */
export interface Rules {
  revision: number;
  first: number;
  interval: number;
  window: number;
  /** The attempts that a probe may make in one slot. */
  tries: number;
  confirm: number;
  recover: number;
  /** Set only for a monitor that is not in production. */
  quorum?: number;
  blind: number;
  probes: ProbeRule[];
}

export interface Revision {
  revision: number;
  definition: MonitorDefinition;
  probes: FrozenProbe[];
  first_slot_at: string;
}

export const millis = (seconds: number): number => Math.round(seconds * 1000);

export function rulesOf({ revision, definition, probes, first_slot_at }: Revision): Rules {
  return {
    revision,
    first: Date.parse(first_slot_at),
    interval: millis(definition.interval),
    window: millis(definition.window),
    tries: definition.retries + 1,
    confirm: definition.confirm,
    recover: definition.recover,
    ...(!definition.production && { quorum: definition.quorum ?? 1 }),
    blind: millis(definition.blind_after),
    probes: probes.map(({ probe, prober, network, canary_url }) => [probe, prober, network, canary_url ? 1 : 0]),
  };
}

export function startOf({ first, interval }: Rules, slot: number): number {
  return first + slot * interval;
}

/** The first moment at which a slot takes no attempts. */
export function closeOf(rules: Rules, slot: number): number {
  return startOf(rules, slot) + rules.window + 1;
}

export function firstOpenSlot({ first, interval, window }: Rules, time: number): number {
  return Math.max(0, Math.ceil((time - window - first) / interval));
}

/** -1 for a probe that the revision does not have. */
export function placeOf({ probes }: Rules, probe: string): number {
  return probes.findIndex((rule) => rule[0] === probe);
}
