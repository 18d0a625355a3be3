import { DEFAULT_LIMIT, type ListOptions } from '../options';
import { note, printJson } from './streams';

interface List<Item> {
  fetch(limit: number): Promise<Item[]>;
  /** Prints the items for people. */
  show(items: Item[]): Promise<void> | void;
  /** What to say when there are none. */
  none: string;
}

export async function printList<Item>({ json, limit }: ListOptions, list: List<Item>): Promise<void> {
  // The spare item shows whether the default limit hides anything.
  const fetched = await list.fetch(limit ?? DEFAULT_LIMIT + 1);
  const items = fetched.slice(0, limit ?? DEFAULT_LIMIT);
  if (json) printJson(items);
  else if (items.length > 0) await list.show(items);
  else note(list.none);
  if (fetched.length > items.length) note(`These are the first ${items.length}. Pass --limit N for more.`);
}
