// An hour of steady load. It fails if anything that an installation holds has grown by the end.
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { Command } from 'commander';
import { eventually, sql, startUp, tempFolder, type TestUp } from '#libs/testing';
import { residentMb } from '../proc';
import { median } from '../timing';
import type { Gauges } from './gauges';
import { steadyLoad } from './load';

const SAMPLES = 60;
const WATCHED = ['up', 'services', 'executor', 'prober'] as const;
/** What is under way at the moment of a sample varies by a few. */
const isFlat = (early: number, late: number): boolean => late <= early * 1.1 + 3;

type Sample = Record<string, number>;

async function sampleOf(up: TestUp, folder: string): Promise<Sample> {
  const sample: Sample = {};
  for (const name of WATCHED) {
    const pid = up.pids()[name] as number;
    const file = join(folder, String(pid));
    rmSync(file, { force: true });
    process.kill(pid, 'SIGUSR2');
    const { liveMb, timers } = await eventually(() => JSON.parse(readFileSync(file, 'utf8')) as Gauges);
    sample[`${name}: live MB`] = liveMb;
    sample[`${name}: resident MB`] = residentMb(pid);
    sample[`${name}: timers`] = timers;
    sample[`${name}: open files and sockets`] = readdirSync(`/proc/${pid}/fd`).length;
  }
  const [row] = await sql<{ count: number }>(
    up.databaseUrl,
    'select sum(numbackends)::int as count from pg_stat_database',
  );
  return { ...sample, 'connections to PostgreSQL': row?.count ?? NaN };
}

async function soak({ minutes }: { minutes: string }): Promise<void> {
  const folder = tempFolder();
  const env = { NODE_OPTIONS: `--require ${JSON.stringify(require.resolve('./gauges'))}`, SOAK_GAUGES: folder };
  const up = await startUp({ env });
  const [pids, stopping] = [JSON.stringify(up.pids()), new AbortController()];
  const samples: Sample[] = [];
  const watch = async (): Promise<void> => {
    while (samples.length < SAMPLES) {
      await delay((Number(minutes) * 60_000) / SAMPLES);
      samples.push(await sampleOf(up, folder));
      console.error(
        JSON.stringify(samples.at(-1), (_, value: unknown) => (typeof value === 'number' ? Math.round(value) : value)),
      );
    }
    stopping.abort();
  };
  try {
    await Promise.all([steadyLoad(up, stopping.signal), watch()]);
    if (JSON.stringify(up.pids()) !== pids) throw new Error('A process was started again.');
    console.log(`${(await up.client.events({}, 1))[0]?.position} events\n`);
  } finally {
    await up.stop();
  }

  console.log('| | second quarter | last quarter | |\n| --- | --- | --- | --- |');
  for (const name of Object.keys(samples[0] ?? {})) {
    const quarter = (index: number): number =>
      median(samples.slice((index * SAMPLES) / 4, ((index + 1) * SAMPLES) / 4).map((sample) => sample[name] as number));
    const [early, late] = [quarter(1), quarter(3)];
    console.log(`| ${name} | ${early.toFixed(0)} | ${late.toFixed(0)} | ${isFlat(early, late) ? 'flat' : 'grew'} |`);
    if (!isFlat(early, late)) process.exitCode = 1;
  }
}

new Command('npm run soak --')
  .option('--minutes <n>', 'how long', '60')
  .action(soak)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(error);
    process.exit(1);
  });
