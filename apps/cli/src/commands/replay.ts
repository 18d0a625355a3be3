import type { ReplayResult } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { withProgress } from '../output/progress';
import { print, printJson } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { count } from '../output/text';

interface ReplayOptions extends Options {
  verify?: boolean;
  stream?: boolean;
}

const COLUMNS: Columns<ReplayResult['rebuilt'][number]> = {
  NAME: (model) => model.name,
  ROWS: (model) => model.rows,
  DIFFERENCES: (model) => model.differences,
  EXAMPLES: (model) => model.examples.join(', ') || null,
};

export async function replay(names: string[], options: ReplayOptions): Promise<void> {
  const { verify, stream } = options;
  if (stream && names.length > 0) {
    throw new Failure(EXIT.usage, '--stream republishes the whole log, so leave out the names.');
  }
  const client = await clientFor(options);
  const result = await withProgress(
    'replay',
    client.replay({ names: names.length > 0 ? names : undefined, verify, stream }),
  );
  const events = count(result.events, 'event');
  const differences = result.rebuilt.reduce((sum, model) => sum + model.differences, 0);

  if (options.json) printJson(result);
  else if (stream) print(`Republished ${events}.`);
  else {
    await printTable(result.rebuilt, COLUMNS);
    print(verify ? `Compared with ${events}: ${count(differences, 'difference')}.` : `Rebuilt from ${events}.`);
  }
  if (verify && differences > 0) {
    throw new Failure(EXIT.failed, 'The live rows differ from the log. `midwatch replay` rebuilds them.');
  }
}
