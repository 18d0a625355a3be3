import { INSTALLATION, NO_IDS, type NewEvent, type Read, type StreamKind } from '#libs/contracts';
import { DAY_MS } from '#libs/runs';
import { growthOf } from './growth';
import { byteSize } from './wording';

const WARNING_DAYS = 3;
const LARGEST_DEFAULT_RESERVE = 2 * 1024 ** 3;
/** An alarm ends only with this much more room than raises one, so that it does not flap. */
const MARGIN = 1.25;
/** A repeat reopens an incident that was resolved by hand. */
const REPEAT_MS = 3_600_000;

/** In bytes. */
export interface Space {
  database: number;
  /** Absent where Midwatch cannot see the database's disk. */
  disk?: { free: number; total: number; reserve?: number };
}

/** When the alarm was last raised, while it stands. */
export const diskStream: StreamKind<string | null> = {
  name: 'disk',
  initial: null,
  idsOf: (event) => (event.type === 'disk.filling' || event.type === 'disk.relieved' ? [INSTALLATION] : NO_IDS),
  evolve: (_, event) => (event.type === 'disk.filling' ? event.time : null),
};

/** What is wrong, if the disk is filling. */
export function shortage(read: Read, { database, disk }: Space, now: Date): string | undefined {
  if (!disk) return undefined;
  const { free, total, reserve = Math.min(total / 10, LARGEST_DEFAULT_RESERVE) } = disk;
  const margin = read(diskStream, INSTALLATION) === null ? 1 : MARGIN;
  const left = `the database's disk has ${byteSize(free)} free of ${byteSize(total)}`;
  if (free < reserve * margin) return `${left}, and should have ${byteSize(reserve * margin)}`;
  const growth = growthOf(read, database, now);
  // One busy hour is no reason to wake anyone.
  if (!growth || growth.spanMs < DAY_MS || free >= WARNING_DAYS * growth.bytesPerDay * margin) return undefined;
  return `${left}, which lasts ${(free / growth.bytesPerDay).toFixed(1)} days at ${byteSize(growth.bytesPerDay)} a day`;
}

export function judgeDisk(read: Read, space: Space, now: Date): NewEvent[] {
  const raised = read(diskStream, INSTALLATION);
  const symptom = shortage(read, space, now);
  if (symptom === undefined) return raised === null ? [] : [{ type: 'disk.relieved', subject: INSTALLATION, data: {} }];
  if (raised !== null && now.getTime() - Date.parse(raised) < REPEAT_MS) return [];
  return [{ type: 'disk.filling', subject: INSTALLATION, data: { symptom, free_bytes: space.disk?.free ?? 0 } }];
}
