import type { DeadLetter } from '#libs/contracts';
import { clientFor } from '../connection';
import type { ListOptions, Options } from '../options';
import { printList } from '../output/list';
import { printResult } from '../output/streams';
import { type Columns, printTable } from '../output/table';
import { seconds } from '../output/text';

const COLUMNS: Columns<DeadLetter> = {
  'DEAD LETTER': (letter) => letter.dead_letter_id,
  KIND: (letter) => letter.kind,
  SUBJECT: (letter) => letter.subject,
  STATUS: (letter) => letter.status,
  DRAINS: (letter) => letter.drains,
  RECORDED: (letter) => seconds(letter.recorded_at),
  REASON: (letter) => letter.reason,
};

export async function list(options: ListOptions): Promise<void> {
  const client = await clientFor(options);
  await printList(options, {
    fetch: (limit) => client.deadLetters(limit),
    show: (items) => printTable(items, COLUMNS, ['DRAINS', 'KIND']),
    none: 'No dead letters.',
  });
}

export async function retry(id: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  printLetter(await client.retryDeadLetter(id), options);
}

export async function discard(id: string, options: Options): Promise<void> {
  const client = await clientFor(options);
  printLetter(await client.discardDeadLetter(id), options);
}

function printLetter(letter: DeadLetter, options: Options): void {
  printResult(options, letter, `Dead letter ${letter.dead_letter_id} of ${letter.subject} is ${letter.status}.`);
}
