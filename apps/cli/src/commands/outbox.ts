import type { OutboxItem } from '#libs/contracts';
import { clientFor } from '../connection';
import type { ListOptions } from '../options';
import { printList } from '../output/list';
import { print } from '../output/streams';
import { oneLine, seconds } from '../output/text';

export async function outbox(options: ListOptions): Promise<void> {
  const client = await clientFor(options);
  await printList(options, {
    fetch: (limit) => client.outbox(limit),
    show: (notices) => notices.forEach(printNotice),
    none: 'The outbox is empty.',
  });
}

/** A page holds the first step for whoever reads it, so it is shown whole and not as a row. */
function printNotice({ captured_at, kind, to, text }: OutboxItem, index: number): void {
  if (index > 0) print('');
  print(oneLine(`${seconds(captured_at)} ${kind}${to ? ` to ${to}` : ''}`), 'bold');
  print(text.trimEnd().replace(/^/gm, '  '));
}
