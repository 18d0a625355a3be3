import { clientFor } from '../connection';
import type { Options } from '../options';
import { describeRun } from '../output/runs';
import { note, printJson, writeJobOutput } from '../output/streams';
import { runOrNewest } from '../subject';
import { isOver, RunWatch } from '../watch';

export async function logs(idOrName: string, options: Options & { follow?: boolean }): Promise<void> {
  const client = await clientFor(options);
  // Read before the output, so that `ended` never promises more than `text` holds.
  const run = await runOrNewest(client, idOrName);
  const follow = options.follow ?? false;
  const output = new RunWatch(client, run.run_id, options).output({ follow });

  if (options.json) {
    let text = '';
    for await (const stretch of output) text += stretch;
    return printJson({ run_id: run.run_id, text, ended: follow || isOver(run) });
  }
  let isEmpty = true;
  for await (const stretch of output) {
    isEmpty &&= stretch === '';
    if (!(await writeJobOutput(process.stdout, stretch))) return;
  }
  // A page sends people here, also for a run that was refused and never printed.
  if (isEmpty) note(`There is no output. ${describeRun(follow ? await client.run(run.run_id) : run)}`);
}
