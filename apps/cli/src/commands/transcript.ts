import { clientFor } from '../connection';
import type { Options } from '../options';
import { note, print, printJson } from '../output/streams';
import { oneLine } from '../output/text';

export async function transcript(runId: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const steps = await client.transcript(runId);
  if (options.json) return printJson(steps);
  if (steps.length === 0) note('This run has no transcript. Only a skill that has started has one.');
  for (const { attempt, step, kind, tool, model, is_error, text } of steps) {
    print(oneLine([`${attempt}.${step}`, kind, tool ?? model ?? []].flat().join(' ')), is_error ? 'red' : 'bold');
    print(`${text}\n`);
  }
}
