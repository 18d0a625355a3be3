// What a seed does to an installation, and when. The same seed gives the same plan, but the processes keep their own time.
import { Dice } from './dice';

export const LEASE_MS = 4000;
export const PROBERS = ['home', 'cloud'];

const FRONT = ['gateway', 'ingest'];
const CORE = ['relay', 'scheduler', 'projector', 'alerter', 'checker', 'digest'];

/** The services of each process. */
export type Layout = Record<string, string[]>;

const LAYOUTS: Layout[] = [
  { services: [...FRONT, ...CORE], executor: ['executor'] },
  {
    'services-a': [...FRONT, ...CORE],
    'services-b': [...FRONT, ...CORE],
    'executor-a': ['executor'],
    'executor-b': ['executor'],
  },
  { front: FRONT, 'core-a': CORE, 'core-b': CORE, 'executor-a': ['executor'], 'executor-b': ['executor'] },
];

export const FAULT_KINDS = [
  'kill',
  'freeze',
  'crash-postgres',
  'wipe-broker',
  'truncate-broker',
  'cut',
  'lose-replies',
  'delay',
  'stall',
  'skew-clock',
  'fill-disk',
] as const;
export type FaultKind = (typeof FAULT_KINDS)[number];

/** These have many targets, so they come more often. */
const COMMON: FaultKind[] = ['kill', 'kill', 'kill', 'freeze', 'freeze', 'lose-replies', 'lose-replies', 'stall'];
const SKEWS_MS = [4000, 45_000, 600_000, 3_600_000, 86_400_000];
/** Longer than a leader's lease, and than the broker's client waits for a pong. */
const LONG_MS = 21_000;

export interface Fault {
  kind: FaultKind;
  /** A process, a server, `disk`, or a link as `FROM>TO`. */
  target: string;
  atMs: number;
  lastsMs: number;
  /** Milliseconds of delay or skew, or the share of the broker's newest file that is kept. */
  amount?: number;
}

export interface Plan {
  seed: number;
  layout: Layout;
  faults: Fault[];
  lastsMs: number;
}

export const gatewaysOf = (layout: Layout): string[] =>
  Object.keys(layout).filter((name) => layout[name]?.includes('gateway'));

export function planFor(seed: number, count: number, kinds: readonly FaultKind[]): Plan {
  const dice = new Dice(seed, 'faults');
  const layout = LAYOUTS[seed % LAYOUTS.length] as Layout;
  const deck = dice.shuffle(kinds);
  while (deck.length < count) deck.push(...dice.shuffle([...kinds, ...COMMON.filter((kind) => kinds.includes(kind))]));

  let atMs = 1000;
  const faults = deck.slice(0, count).map((kind): Fault => {
    // Some come together, and some after time to get back to work.
    atMs += dice.oneIn(4) ? dice.between(0, 200) : dice.between(600, 3000);
    return { kind, atMs, ...detailsOf(kind, layout, dice) };
  });
  // One that outlasts every timeout, where it can begin early enough to add no time.
  const long = faults.find((fault) => ['freeze', 'stall'].includes(fault.kind) && fault.atMs + LONG_MS < atMs);
  if (long && dice.oneIn(2)) long.lastsMs = LONG_MS;
  return { seed, layout, faults, lastsMs: atMs };
}

function detailsOf(kind: FaultKind, layout: Layout, dice: Dice): Omit<Fault, 'kind' | 'atMs'> {
  const services = Object.keys(layout);
  const process = (): string => dice.pick(dice.oneIn(6) ? PROBERS : services);
  const link = (): string =>
    dice.oneIn(6)
      ? `outside>${dice.pick(gatewaysOf(layout))}`
      : `${dice.pick(services)}>${dice.pick(['postgres', 'postgres', 'nats'])}`;
  const aroundLease = (): number => dice.between(300, LEASE_MS * 1.75);

  switch (kind) {
    case 'kill':
      return { target: process(), lastsMs: dice.between(0, 1000) };
    case 'freeze':
      return { target: process(), lastsMs: aroundLease() };
    case 'crash-postgres':
      return { target: 'postgres', lastsMs: dice.between(0, 2000) };
    case 'wipe-broker':
      return { target: 'nats', lastsMs: dice.between(0, 1000) };
    case 'truncate-broker':
      return { target: 'nats', lastsMs: dice.between(0, 1000), amount: dice.fraction() };
    case 'cut':
    case 'stall':
      return { target: link(), lastsMs: aroundLease() };
    case 'lose-replies':
      return { target: link(), lastsMs: dice.between(500, 3000) };
    case 'delay':
      return { target: link(), lastsMs: aroundLease(), amount: dice.between(20, 600) };
    case 'skew-clock':
      return { target: dice.pick(PROBERS), lastsMs: aroundLease(), amount: dice.pick(SKEWS_MS) * dice.pick([1, -1]) };
    case 'fill-disk':
      return { target: 'disk', lastsMs: dice.between(1000, 3000) };
  }
}
