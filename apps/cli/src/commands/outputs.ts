import type { Output } from '#libs/contracts';
import { clientFor } from '../connection';
import type { ListOptions, Options } from '../options';
import { printList } from '../output/list';
import { print, printJson, printResult } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { oneLine } from '../output/text';

const COLUMNS: Columns<Output> = {
  OUTPUT: (output) => output.output_id,
  RUNNER: (output) => output.runner,
  TARGET: (output) => output.target,
  STATUS: (output) => output.status,
  TITLE: (output) => output.title,
};

export async function list(
  options: ListOptions & Partial<Pick<Output, 'status' | 'target'>> & { runner?: string },
): Promise<void> {
  const client = await clientFor(options);
  const { status, target, runner } = options;
  await printList(options, {
    fetch: (limit) => client.outputs({ status, target, runner }, limit),
    show: (items) => printTable(items, COLUMNS),
    none: 'No outputs.',
  });
}

export async function show(id: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  const output = await client.stagedOutput(id);
  if (options.json) return printJson(output);
  print(oneLine(output.title), 'bold');
  print(`${output.target}, ${output.status}${output.run_id ? `, from ${output.run_id} of ${output.runner}` : ''}\n`);
  if (output.reason) print(`${oneLine(output.reason)}\n`, 'yellow');
  print(output.body);
}

export async function approve(id: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  printOutput(await client.approve(id), options);
}

export async function reject(id: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  printOutput(await client.reject(id), options);
}

export async function retry(id: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  printOutput(await client.retryOutput(id), options);
}

function printOutput(output: Output, options: Options): void {
  printResult(options, output, oneLine(`The ${output.target} "${output.title}" is ${output.status}.`));
}
