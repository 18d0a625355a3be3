import { clientFor } from '../connection';
import type { Options } from '../options';
import { note, print, printJson } from '../output/streams';
import { oneLine } from '../output/text';
import { runOrNewest } from '../subject';

export async function transcript(idOrName: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const { run_id } = await runOrNewest(client, idOrName);
  const steps = await client.transcript(run_id);
  if (options.json) return printJson(steps);
  if (steps.length === 0) note(`Only a skill that has started has a transcript. Try \`midwatch logs ${run_id}\`.`);
  for (const { attempt, step, kind, tool, model, is_error, text } of steps) {
    print(oneLine([`${attempt}.${step}`, kind, tool ?? model ?? []].flat().join(' ')), is_error ? 'red' : 'bold');
    print(`${text}\n`);
  }
}
