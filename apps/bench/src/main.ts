import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { MEASURES } from './measures';
import { Midwatch } from './midwatch';
import { installPeers } from './peers/install';
import { report, type Figures } from './report';

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({
    options: { rounds: { type: 'string', default: '3' }, history: { type: 'string' } },
    allowPositionals: true,
  });
  const measures = MEASURES.filter(({ name }) => positionals.length === 0 || positionals.includes(name));
  if (measures.length === 0) throw new Error(`Choose from: ${MEASURES.map(({ name }) => name).join(', ')}.`);

  installPeers();
  const midwatch = await Midwatch.start();
  try {
    console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, ${await midwatch.postgresVersion()}`);
    for (const measure of measures) {
      const figures: Figures = {};
      // Interleaved, so that a slow spell of the machine falls on every contender alike.
      for (let round = 1; round <= Number(values.rounds); round++) {
        for (const [contender, run] of Object.entries(measure.contenders)) {
          const figure = await run(midwatch);
          (figures[contender] ??= []).push(figure);
          console.error(`${measure.name}, round ${round}: ${contender}: ${figure.toFixed(2)}`);
        }
      }
      console.log(report(measure, figures));
    }
  } finally {
    await midwatch.stop();
  }
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
