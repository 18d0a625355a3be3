import { LIMITS, nestsDeeperThan, parseJson, REFUSAL_CODES, type Run, whereJsonBreaks } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { withWaitingLine } from '../output/progress';
import { describeRun } from '../output/runs';
import { note, printResult, writeJobOutput } from '../output/streams';
import { asRunner } from '../subject';
import { isOver, RunWatch } from '../watch';

interface RunOptions extends Options {
  wait?: boolean;
  input?: string;
  dryRun?: boolean;
  force?: boolean;
}

export async function run(runner: string, options: RunOptions): Promise<void> {
  const input = options.input === undefined ? undefined : parseInput(options.input);
  const client = await clientFor(options);
  const request = { runner_id: runner, input, dry_run: options.dryRun, force: options.force };
  const { run_id } = await asRunner(client, runner, client.trigger(request));
  const watch = new RunWatch(client, run_id, options);

  if (!options.wait) {
    const run = await watch.now();
    printRun(run, options);
    if (!options.json && !isOver(run)) note(`Follow it with \`midwatch logs ${run_id} --follow\`.`);
    return;
  }

  await withWaitingLine(`Run ${run_id} is queued`, watch.start());
  if (!options.json) await showOutput(watch, `Run ${run_id} has printed nothing yet`);
  const run = await withWaitingLine(`Run ${run_id} is running`, watch.end());
  printRun(run, options);
  if (run.status === 'succeeded' || run.status === 'skipped') return;
  process.exitCode = run.refused_by ? REFUSAL_CODES[run.refused_by] : EXIT.failed;
}

export async function cancel(runId: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const run = await client.cancel(runId);
  printResult(options, run, isOver(run) ? describeRun(run) : `Run ${run.run_id} of ${run.runner} is being stopped.`);
}

function printRun(run: Run, options: Options): void {
  printResult(options, run, describeRun(run));
  if (options.json) return;
  if (run.refused_by === 'kill_switch') note(`\`midwatch revive ${run.runner}\` undoes a kill.`);
  if (run.refused_by === 'frozen') note(`Mend its state, then \`midwatch unfreeze ${run.runner}\`.`);
}

async function showOutput(watch: RunWatch, whileSilent: string): Promise<void> {
  const output = watch.output({ follow: true });
  let atLineStart = true;
  for (let next = await withWaitingLine(whileSilent, output.next()); !next.done; next = await output.next()) {
    if (!(await writeJobOutput(process.stderr, next.value))) return;
    atLineStart = next.value.endsWith('\n');
  }
  if (!atLineStart) note('');
}

function parseInput(text: string): unknown {
  let input: unknown;
  try {
    input = parseJson(text.trim());
  } catch {
    const where = whereJsonBreaks(text.trim());
    throw new Failure(EXIT.usage, `--input is not JSON: ${where}.\nQuote it whole: --input '{"key": 1}'`);
  }
  if (!nestsDeeperThan(input, LIMITS.nesting)) return input;
  throw new Failure(EXIT.usage, `--input has more than ${LIMITS.nesting} levels. Flatten it.`);
}
