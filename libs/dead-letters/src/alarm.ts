import { INSTALLATION, NO_IDS, type Fact, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { readSettings, runbookStream } from '#libs/runs';
import { closesLetter, deadLetterStream, isOpenLetter, opensLetter } from './dead-letter';
import { readRules } from './rules';

/** Drains that are under way get at least this long to end before the alarm counts them as having failed. */
const LEAST_PATIENCE_MS = 30_000;

/** All the open letters together. */
interface DeadQueue {
  depth: number;
  draining: number;
  /** How many are open for each subject that has any. Messages are the installation's own. */
  shares: [subject: string, count: number][];
  /** When the alarm last sounded. Null while it is off. */
  alarmed_at: string | null;
}

const TYPES = new Set([
  'dead_letter.drain_started',
  'dead_letter.drain_failed',
  'dead_letters.alarmed',
  'dead_letters.cleared',
]);

function shifted({ shares = [] }: DeadQueue, subject: string, change: number): DeadQueue['shares'] {
  const counts = new Map(shares);
  return [...counts.set(subject, (counts.get(subject) ?? 0) + change)].filter(([, count]) => count > 0);
}

function evolve(queue: DeadQueue, event: Fact): DeadQueue {
  if (!opensLetter(event) && !closesLetter(event)) return counted(queue, event);
  const subject = event.data.kind === 'message' ? INSTALLATION : event.subject;
  return { ...counted(queue, event), shares: shifted(queue, subject, event.type === 'dead_letter.recorded' ? 1 : -1) };
}

function counted(queue: DeadQueue, event: Fact): DeadQueue {
  const { depth, draining } = queue;
  switch (event.type) {
    case 'dead_letter.recorded':
      return { ...queue, depth: depth + 1 };
    case 'dead_letter.drain_started':
      return { ...queue, draining: draining + 1 };
    case 'dead_letter.drain_failed':
      return { ...queue, draining: draining - 1 };
    case 'dead_letter.drained':
      return { ...queue, depth: depth - 1, draining: draining - 1 };
    case 'dead_letter.discarded':
      return { ...queue, depth: depth - 1, draining: draining - (event.data.was === 'draining' ? 1 : 0) };
    default:
      return { ...queue, alarmed_at: event.type === 'dead_letters.alarmed' ? event.time : null };
  }
}

export const deadQueueStream: StreamKind<DeadQueue> = {
  name: 'dead_queue',
  initial: { depth: 0, draining: 0, shares: [], alarmed_at: null },
  idsOf: (event) => (opensLetter(event) || closesLetter(event) || TYPES.has(event.type) ? [INSTALLATION] : NO_IDS),
  evolve,
};

export function readDeadQueue(read: Read): DeadQueue {
  return read(deadQueueStream, INSTALLATION);
}

/** Sounds, repeats or clears the alarm. `oldest` is the id of the oldest open letter. */
export function reviewQueue(read: Read, { oldest }: { oldest: string | undefined }, now: Date): NewEvent[] {
  const { depth, draining, shares = [], alarmed_at } = readDeadQueue(read);
  const { drain_every, max_depth, max_age } = readRules(read);
  const letter = oldest === undefined ? null : read(deadLetterStream, oldest);
  // It closed just now, and the next oldest may be as old.
  if (letter && !isOpenLetter(letter)) return [];

  const excesses: string[] = [];
  if (depth > max_depth) excesses.push(`the queue holds ${depth}, and max_depth is ${max_depth}`);
  if (letter && now.getTime() - Date.parse(letter.recorded_at) > max_age * 1000) {
    excesses.push(`the oldest, from ${letter.subject} at ${letter.recorded_at}, is past max_age`);
  }
  if (excesses.length === 0) {
    return alarmed_at === null ? [] : [{ type: 'dead_letters.cleared', subject: INSTALLATION, data: { depth } }];
  }

  const everyMs = drain_every * 1000;
  const waitMs = everyMs + (draining > 0 ? Math.max(everyMs, LEAST_PATIENCE_MS) : 0);
  if (alarmed_at !== null && now.getTime() < Date.parse(alarmed_at) + waitMs) return [];
  const data = { depth, symptom: `dead letters: ${excesses.join('; ')}`, after_drain: alarmed_at !== null };
  return [{ type: 'dead_letters.alarmed', subject: INSTALLATION, data: { ...data, ...concerned(read, shares) } }];
}

/** Of the runners that someone waits for and whose pages have a route, the one with the most letters is paged. */
function concerned(read: Read, shares: DeadQueue['shares']): { via?: string; unhurried?: true } {
  const { channels = {}, rotations = {} } = readSettings(read);
  const awaited = shares
    .toSorted(([, a], [, b]) => b - a)
    .map(([subject]) => read(runbookStream, subject)?.definition)
    .filter((definition) => definition?.time_bounded ?? true);
  if (awaited.length === 0 && shares.length > 0) return { unhurried: true };
  const routed = awaited.find((definition) => {
    const name = definition?.alerts.page ?? definition?.owner;
    return name !== undefined && (Object.hasOwn(channels, name) || Object.hasOwn(rotations, name));
  });
  return { via: routed?.runner };
}
