import { LIMITS, messageOf, nestsDeeperThan, parseJson, REFUSAL_CODES, type Run } from '#libs/contracts';
import { clientFor } from '../connection';
import { EXIT, Failure } from '../failure';
import type { ListOptions, Options } from '../options';
import { printList } from '../output/list';
import { note, printJson, printResult, writeJobOutput } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { oneLine, seconds } from '../output/text';
import { isOver, RunWatch } from '../watch';

const COLUMNS: Columns<Run> = {
  RUN: (run) => run.run_id,
  RUNNER: (run) => run.runner,
  STATUS: (run) => run.status,
  TRIGGER: (run) => (run.dry_run ? `${run.trigger} (dry)` : run.trigger),
  AT: (run) => seconds(run.started_at ?? run.queued_at),
  TOOK: took,
  PRODUCED: (run) => run.produced,
  DETAIL: (run) => run.error ?? run.summary,
};

interface RunOptions extends Options {
  wait?: boolean;
  input?: string;
  dryRun?: boolean;
  force?: boolean;
}

export async function run(runner: string, options: RunOptions): Promise<void> {
  const input = options.input === undefined ? undefined : parseInput(options.input);
  const client = await clientFor(options);
  const { run_id } = await client.trigger({ runner_id: runner, input, dry_run: options.dryRun, force: options.force });
  const watch = new RunWatch(client, run_id, options);

  if (!options.wait) {
    const run = await watch.now();
    printResult(options, run, describe(run));
    if (!options.json && !isOver(run)) note(`Follow it with \`midwatch logs ${run_id} --follow\`.`);
    return;
  }

  if (!options.json) await showOutput(watch);
  const run = await watch.end();
  printResult(options, run, describe(run));
  if (run.status === 'succeeded' || run.status === 'skipped') return;
  process.exitCode = run.refused_by ? REFUSAL_CODES[run.refused_by] : EXIT.failed;
}

export async function cancel(runId: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const run = await client.cancel(runId);
  printResult(options, run, isOver(run) ? describe(run) : `Run ${run.run_id} of ${run.runner} is being stopped.`);
}

export async function list(runner: string | undefined, options: ListOptions): Promise<void> {
  const client = await clientFor(options);
  await printList(options, {
    fetch: (limit) => client.runs({ runner }, limit),
    show: (items) => printTable(items, COLUMNS),
    none: `No runs yet. Start one with \`midwatch run ${runner ?? 'RUNNER'}\`.`,
  });
}

export async function logs(runId: string, options: Options & { follow?: boolean }): Promise<void> {
  const client = await clientFor(options);
  // Read before the output, so that `ended` never promises more than `text` holds.
  const run = await client.run(runId);
  const follow = options.follow ?? false;
  const output = new RunWatch(client, runId, options).output({ follow });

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
  if (isEmpty) note(`There is no output. ${describe(follow ? await client.run(runId) : run)}`);
}

async function showOutput(watch: RunWatch): Promise<void> {
  let atLineStart = true;
  for await (const stretch of watch.output({ follow: true })) {
    if (!(await writeJobOutput(process.stderr, stretch))) return;
    atLineStart = stretch.endsWith('\n');
  }
  if (!atLineStart) note('');
}

function parseInput(text: string): unknown {
  let input: unknown;
  try {
    input = parseJson(text.trim());
  } catch (error) {
    throw new Failure(EXIT.usage, `--input is not JSON: ${messageOf(error)}\nQuote it whole: --input '{"key": 1}'`);
  }
  if (!nestsDeeperThan(input, LIMITS.nesting)) return input;
  throw new Failure(EXIT.usage, `--input has more than ${LIMITS.nesting} levels. Flatten it.`);
}

function describe(run: Run): string {
  const time = took(run);
  const detail = run.error ?? run.summary;
  const outcome = `${run.dry_run ? 'Dry run' : 'Run'} ${run.run_id} of ${run.runner}: ${run.status}${time ? ` after ${time}` : ''}.`;
  return detail ? `${outcome} ${oneLine(detail)}` : outcome;
}

function took({ started_at, ended_at }: Run): string | null {
  if (!started_at || !ended_at) return null;
  const elapsed = (Date.parse(ended_at) - Date.parse(started_at)) / 1000;
  if (elapsed < 60) return `${elapsed.toFixed(1)}s`;
  const minutes = Math.floor(elapsed / 60);
  return minutes < 60 ? `${minutes}m${Math.floor(elapsed % 60)}s` : `${Math.floor(minutes / 60)}h${minutes % 60}m`;
}
