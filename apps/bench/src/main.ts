import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { chart } from './chart';
import { MEASURES } from './measures';
import { Midwatch } from './midwatch';
import { OPTIONS, program } from './options';
import { installPeers } from './peers/install';
import { outcomesOf, report, type Figures, type Outcome } from './report';

async function main(): Promise<void> {
  const names = MEASURES.map(({ name }) => name);
  if (program.args.some((name) => !names.includes(name))) program.error(`Choose from: ${names.join(', ')}.`);
  const measures = MEASURES.filter(({ name }) => program.args.length === 0 || program.args.includes(name));
  const outcomes: Outcome[] = [];

  installPeers();
  const midwatch = await Midwatch.start();
  try {
    console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}, ${await midwatch.postgresVersion()}`);
    for (const measure of measures) {
      const figures: Figures = {};
      // Interleaved, so that a slow spell of the machine falls on every contender alike.
      for (let round = 1; round <= (OPTIONS.rounds ?? (measure.isLong ? 1 : 3)); round++) {
        for (const [contender, run] of Object.entries(measure.contenders)) {
          const figure = await run(midwatch);
          (figures[contender] ??= []).push(figure);
          console.error(`${measure.name}, round ${round}: ${contender}: ${figure.toFixed(2)}`);
        }
      }
      console.log(report(measure, figures));
      outcomes.push(...outcomesOf(measure, figures));
      if (OPTIONS.chart) writeFileSync(OPTIONS.chart, chart(outcomes));
    }
  } finally {
    await midwatch.stop();
  }
}

main().catch((error: unknown) => {
  console.error(error);
  process.exitCode = 1;
});
