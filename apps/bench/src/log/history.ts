import assert from 'node:assert';
import { createReadStream, createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { startUp, tempFolder, type TestUp } from '#libs/testing';
import { tenfold, type Measure } from '../measure';
import { OPTIONS } from '../options';
import { peakMb, resetPeak } from '../proc';
import { medianWhenIdle } from '../timing';
import { runnerName } from './seed';
import { replayAll, withHistory } from './seeded';

/** Each names its figures, and measures them on a freshly started installation with so many runs. */
interface Step {
  names: string[];
  measure(up: TestUp, runs: number, startUpMs: number): Promise<number[]>;
}

function reading(name: string, path: string): Step {
  const once = async (up: TestUp): Promise<number> => {
    const start = performance.now();
    const { status, text } = await up.api('GET', `/api/v1${path}`);
    assert.equal(status, 200, text);
    return performance.now() - start;
  };
  return { names: [`${name}, ms`], measure: async (up) => [await medianWhenIdle(9, () => once(up))] };
}

/** The time for each run, and the peak memory of the services' process, which does the work. */
function wholePass(name: string, pass: (up: TestUp) => Promise<unknown>): Step {
  return {
    names: [`${name}, µs for each run`, `${name}, peak MB`],
    async measure(up, runs) {
      const { services } = up.pids();
      resetPeak(services);
      const start = performance.now();
      await pass(up);
      const micros = ((performance.now() - start) * 1000) / runs;
      return [micros, peakMb(services)];
    },
  };
}

let archive: string | undefined;
const archiveFile = (): string => (archive ??= join(tempFolder(), 'history.jsonl.gz'));

const exporting = wholePass('export', (up) => pipeline(up.client.exportArchive(), createWriteStream(archiveFile())));
const importing = wholePass('import', async (up) =>
  assert((await up.client.importArchive(createReadStream(archiveFile()))).runs > 0),
);

/** It ends when the projector has it all, so its figures include the read models. */
const importingElsewhere: Step = {
  names: importing.names,
  async measure(_, runs, startUpMs) {
    const empty = await startUp();
    return importing.measure(empty, runs, startUpMs).finally(() => empty.stop());
  },
};

const STEPS: Step[] = [
  { names: ['start-up, ms'], measure: (_up, _runs, startUpMs) => Promise.resolve([startUpMs]) },
  reading('status', '/status'),
  reading('list of runners', '/runners'),
  reading('list of runs', '/runs'),
  reading("list of one runner's runs", `/runs?runner=${runnerName(7)}`),
  reading('list of events', '/events'),
  reading("the dashboard's overview", '/overview'),
  wholePass('replay', replayAll),
  exporting,
  importingElsewhere,
];
const NAMES = STEPS.flatMap(({ names }) => names);

function measureAll(runs: number): Promise<number[]> {
  return withHistory(runs, async (up, startUpMs) => {
    const figures: number[] = [];
    for (const step of STEPS) figures.push(...(await step.measure(up, runs, startUpMs)));
    return figures;
  });
}

export const HISTORY_MEASURE: Measure = {
  name: 'history',
  title: 'Ten times the history, in runs',
  isLong: true,
  ...tenfold(
    OPTIONS.history,
    measureAll,
    NAMES.map((name, index) => [name, (all) => all[index] as number, 1.5]),
  ),
};
