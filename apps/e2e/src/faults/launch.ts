import { spawn } from 'node:child_process';
import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadEmbedded } from '#libs/embedded';
import type { Guarantee } from './checker';
import type { Evidence } from './evidence';
import { FAULT_KINDS, planFor, type FaultKind } from './plan';
import { onSmallDisk } from './small-disk';

/** This file runs from `apps/` under Jest, and from `dist/apps/` otherwise. */
const SEED_PROGRAM = join(dirname(require.resolve('#package')), 'dist/apps/e2e/src/faults/seed.js');

export interface Trial {
  seed: number;
  faults: number;
  kinds?: readonly FaultKind[];
  /** The guarantee that a planted bug breaks. */
  sabotage?: Guarantee;
}

/** Runs one seed. `dir` takes its logs, its journal and its evidence. */
export async function launchSeed(trial: Trial, dir: string): Promise<{ evidence: Evidence; leftOut: FaultKind[] }> {
  const { Child, tethered } = await loadEmbedded();
  const { seed, faults, kinds = FAULT_KINDS, sabotage = '' } = trial;
  const disk = join(dir, 'disk');
  mkdirSync(disk, { recursive: true });
  const prefix = onSmallDisk(disk);
  const leftOut = kinds.filter((kind) => kind === 'fill-disk' && !prefix);
  const possible = kinds.filter((kind) => !leftOut.includes(kind));
  if (possible.length === 0) throw new Error('No kind of fault is left: this system allows no private tmpfs.');

  const command = tethered([
    process.execPath,
    SEED_PROGRAM,
    dir,
    JSON.stringify(planFor(seed, faults, possible)),
    sabotage,
  ]);
  const [program, ...args] = prefix ? [...prefix, ...command] : command;
  // Reading the machine's own authorities is most of the time that Node takes to start.
  const env = { ...process.env, TMPDIR: disk, NODE_EXTRA_CA_CERTS: undefined };
  const how = await new Child(spawn(program, args, { env, stdio: ['ignore', 'ignore', 'inherit'] })).ended;
  if (how !== 'exit code 0') throw new Error(`Seed ${seed} ended with ${how}.`);
  return { evidence: JSON.parse(readFileSync(join(dir, 'evidence.json'), 'utf8')) as Evidence, leftOut };
}
