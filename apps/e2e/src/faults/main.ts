// npm run faults -- [--seeds 1-20] [--faults 25] [--kinds kill,cut] [--sabotage pages] [--keep]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { messageOf } from '#libs/contracts';
import { GUARANTEES, check } from './checker';
import { groupBy } from './checker/events';
import { launchSeed, type Trial } from './launch';
import { FAULT_KINDS, type FaultKind } from './plan';
import { tally, workDone } from './summary';

/** For each guarantee. */
const SHOWN = 5;

interface Options extends Omit<Trial, 'seed'> {
  seeds: number[];
  keep?: true;
}

function count(text: string): number {
  if (!/^[1-9]\d{0,5}$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1 to 999999.');
  return Number(text);
}

function seedList(text: string): number[] {
  return text.split(',').flatMap((part) => {
    const [first = 0, last = first] = part.split('-').map(count);
    if (last < first) throw new InvalidArgumentError('Give the lower seed first.');
    return Array.from({ length: last - first + 1 }, (_, index) => first + index);
  });
}

function kindList(text: string): FaultKind[] {
  const kinds = text.split(',') as FaultKind[];
  if (kinds.every((kind) => FAULT_KINDS.includes(kind))) return kinds;
  throw new InvalidArgumentError(`Choose from ${FAULT_KINDS.join(', ')}.`);
}

async function main({ seeds, keep, ...trial }: Options): Promise<void> {
  const injected: FaultKind[] = [];
  const failed: number[] = [];
  for (const seed of seeds) {
    const dir = mkdtempSync(join(tmpdir(), `midwatch-faults-${seed}-`));
    try {
      const { evidence, leftOut } = await launchSeed({ seed, ...trial }, dir);
      const violations = check(evidence);
      injected.push(...evidence.faults.map(({ kind }) => kind));
      console.log(
        `Seed ${seed}: ${evidence.faults.length} faults, ${violations.length} violations. ${workDone(evidence)}.`,
      );
      if (leftOut.length > 0) console.log(`  Left out: ${leftOut.join(', ')}. This system allows no private tmpfs.`);
      for (const own of groupBy(violations, ({ guarantee }) => guarantee).values()) {
        for (const { guarantee, detail } of own.slice(0, SHOWN)) console.log(`  ${guarantee}: ${detail}`);
      }
      if (violations.length > 0) failed.push(seed);
    } catch (error) {
      console.log(messageOf(error));
      failed.push(seed);
    }
    if (keep || failed.includes(seed)) console.log(`  Its logs and evidence are in ${dir}.`);
    else rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
  }
  console.log(`\n${injected.length} faults: ${tally(injected)}.`);
  console.log(failed.length > 0 ? `Failed seeds: ${failed.join(', ')}.` : 'No seed had a violation.');
  process.exitCode = failed.length > 0 ? 1 : 0;
}

void new Command('npm run faults --')
  .description('Runs a mixed workload under seeded faults, and checks the guarantees.')
  .option('--seeds <list>', 'such as 7, or 1-20,31', seedList, seedList('1-20'))
  .option('--faults <count>', 'for each seed', count, 25)
  .option('--kinds <list>', `only these: ${FAULT_KINDS.join(', ')}`, kindList)
  .addOption(new Option('--sabotage <guarantee>', 'plant a bug that breaks it').choices(GUARANTEES))
  .option('--keep', 'keep the logs and evidence of seeds that pass too')
  .action(main)
  .parseAsync();
