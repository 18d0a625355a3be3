import type { Page } from '#libs/contracts';
import { type Access, type Call, open, readJson } from './transport';

export const API = '/api/v1';

/** The three ways in which a route is called. */
export class Calls {
  constructor(protected readonly access: Access) {}

  protected async ask<Reply>(method: Call['method'], route: string, rest: Partial<Call> = {}): Promise<Reply> {
    return readJson(this.access, await open(this.access, { ...rest, method, path: API + route }));
  }

  /** For a route whose reply has no body. */
  protected async tell(method: Call['method'], route: string): Promise<void> {
    const reply = await open(this.access, { method, path: API + route });
    reply.resume();
  }

  /** Stops early at the first page that holds an item which is not `wanted`. */
  protected async list<Item>(
    route: string,
    filter: object,
    limit: number = Infinity,
    wanted: (item: Item) => boolean = () => true,
  ): Promise<Item[]> {
    const { LIMITS } = await import('#libs/contracts');
    const items: Item[] = [];
    let cursor: string | undefined;
    while (items.length < limit) {
      const query = { ...filter, limit: Math.min(limit - items.length, LIMITS.pageItems), cursor };
      const page = await this.ask<Page<Item>>('GET', route, { query });
      items.push(...page.items.filter(wanted));
      if (page.next_cursor === null || !page.items.every(wanted)) break;
      cursor = page.next_cursor;
    }
    return items;
  }
}
