// What `doctor` says about storage.
import type { Finding } from '#libs/contracts';
import { DAY_MS } from '#libs/runs';
import { byteSize, cutoffOf, growthOf, shortage } from '#libs/storage';
import { nextDay } from './attempts';
import { THE_STREAM, passedByAll } from './passed';
import { Gauge } from './space';
import type { Stores } from './sweep';

const MAKE_ROOM = 'Free or add space, and set `retention` in midwatch.yaml so that the database grows more slowly.';

export async function storageFindings(stores: Stores): Promise<Finding[]> {
  const space = await new Gauge().measure(stores.database);
  const now = new Date();
  const { growth, symptom, cutoff } = await stores.log.query((read) => ({
    growth: growthOf(read, space.database, now),
    symptom: shortage(read, space, now),
    cutoff: cutoffOf(read, now),
  }));
  const grows = growth
    ? `grows by ${byteSize(growth.bytesPerDay)} a day`
    : 'its growth a day will be known after about an hour';
  const findings: Finding[] = [
    { check: 'growth', level: 'ok', detail: `The database holds ${byteSize(space.database)}, and ${grows}.` },
  ];
  if (symptom !== undefined)
    findings.push({ check: 'disk', level: 'error', detail: `It is filling: ${symptom}.`, fix: MAKE_ROOM });
  else if (space.disk)
    findings.push({ check: 'disk', level: 'ok', detail: `It has ${byteSize(space.disk.free)} free.` });
  else {
    const fix = 'Watch it by other means, or set MIDWATCH_DISK_PATH or MIDWATCH_DISK_SIZE_MB.';
    findings.push({
      check: 'disk',
      level: 'warning',
      detail: "No incident is raised when the database's disk fills.",
      fix,
    });
  }
  return cutoff ? [...findings, await retentionFinding(stores, cutoff)] : findings;
}

async function retentionFinding({ database, broker }: Stores, cutoff: Date): Promise<Finding> {
  const check = 'retention';
  // The day that has only just become too old is not late yet.
  const day = await nextDay(database, new Date(0), new Date(cutoff.getTime() - DAY_MS));
  if (!day) return { check, level: 'ok', detail: `It keeps what is newer than ${cutoff.toISOString()}.` };
  const late = `The attempts of ${day.from.toISOString().slice(0, 10)} are still there`;
  const { position, by } = await passedByAll(database, broker);
  if (position < day.last && by === THE_STREAM)
    return { check, level: 'ok', detail: `${late}, since ${by} holds them.` };
  if (position < day.last)
    return { check, level: 'warning', detail: `${late}, since ${by} has not passed them.`, fix: `Start ${by}.` };
  const fix = 'If this lasts for hours, check that the digest service runs, and read its log.';
  return { check, level: 'warning', detail: `${late}.`, fix };
}
