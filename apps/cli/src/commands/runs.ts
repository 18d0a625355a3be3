import type { Run } from '#libs/contracts';
import { clientFor } from '../connection';
import type { ListOptions } from '../options';
import { printList } from '../output/list';
import { cost, spareColumns, took } from '../output/runs';
import { type Columns, printTable } from '../output/table';
import { seconds } from '../output/text';
import { asRunner } from '../subject';

const COLUMNS: Columns<Run> = {
  RUN: (run) => run.run_id,
  RUNNER: (run) => run.runner,
  STATUS: (run) => run.status,
  TRIGGER: (run) => (run.dry_run ? `${run.trigger} (dry)` : run.trigger),
  AT: (run) => seconds(run.started_at ?? run.queued_at),
  TOOK: took,
  PRODUCED: (run) => run.produced,
  COST: cost,
  DETAIL: (run) => run.error ?? run.summary,
};

export async function list(runner: string | undefined, options: ListOptions): Promise<void> {
  const client = await clientFor(options);
  await printList(options, {
    fetch: (limit) =>
      runner === undefined ? client.runs({}, limit) : asRunner(client, runner, client.runs({ runner }, limit)),
    show: (items) => printTable(items, COLUMNS, spareColumns(items, runner)),
    none: `No runs yet. Start one with \`midwatch run ${runner ?? 'RUNNER'}\`.`,
  });
}
