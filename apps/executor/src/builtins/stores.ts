import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import type { Committed, Store } from '#libs/builtins';
import { commitPage, readCursor, TwoWorkers, type CommitPage } from '#libs/collections';
import { LIMITS, type KeyedItem, type NewEvent, type Read, type Source } from '#libs/contracts';
import { Database, EventLog } from '#libs/event-log';
import type { ReadModels } from '#libs/read-models';
import type { Claim } from '../claim';
import { persist } from '../persist';

/** Gives each attempt of a built-in its way to collections and kept outputs. */
@Injectable()
export class Stores implements OnApplicationShutdown {
  private models: ReadModels | undefined;

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
  ) {}

  of({ runId: run_id, run: { runner, attempt, dry_run } }: Claim, signal: AbortSignal): Store {
    const insist = <Result>(step: () => Promise<Result>): Promise<Result> =>
      persist(() => {
        signal.throwIfAborted();
        return step();
      });
    return {
      cursor: (source) => insist(() => this.log.query((read) => readCursor(read, runner, source))),
      commit: (page) => insist(() => this.commit({ ...page, run_id, runner, attempt }, dry_run === true)),
      pages: (source) => this.pages(source),
    };
  }

  async onApplicationShutdown(): Promise<void> {
    await this.models?.close();
  }

  private async commit(page: CommitPage, isDry: boolean): Promise<Committed> {
    const reply = (read: Read, [event]: NewEvent[]): Committed => {
      const { added = 0, items = [] } = event?.type === 'collection.synced' ? event.data : {};
      return { cursor: readCursor(read, page.runner, page.source), added, changed: items.length - added };
    };
    try {
      if (isDry) return await this.log.query((read) => reply(read, commitPage(read, page)));
      return await this.log.execute(commitPage, page, { reply });
    } catch (error) {
      const { Failure } = await import('#libs/builtins');
      throw error instanceof TwoWorkers && !isDry ? new Failure(error.message, 'state') : error;
    }
  }

  private async *pages({ collection, outputs: target }: Source): AsyncGenerator<KeyedItem[]> {
    const { ReadModels, allOutputs, listCollectionItems, outputRows } = await import('#libs/read-models');
    const models = (this.models ??= new ReadModels(this.database));
    if (collection === undefined) {
      // It waits for the projector, so that the outputs of the run that triggered this one are there.
      await models.read(outputRows, () => Promise.resolve());
      for await (const page of allOutputs(this.database, { target, status: 'applied' }))
        yield page.map((output) => ({ key: output.output_id, item: { ...output } }));
      return;
    }
    for (let cursor: string | null = ''; cursor !== null;) {
      const page = await listCollectionItems(models, collection, { limit: LIMITS.pageItems, cursor });
      yield page.items.map(({ key, item }) => ({ key, item }));
      cursor = page.next_cursor;
    }
  }
}
