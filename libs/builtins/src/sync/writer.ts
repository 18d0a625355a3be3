import { mapStrings, storable, type KeyedItem } from '#libs/contracts';
import { Failure } from '../failure';
import type { Job } from '../job';
import { counted } from '../words';
import type { Batch } from './batches';
import type { SyncSettings } from './keys';

/** Unchanged pages store their cursor only this often, so that a sync that finds nothing new appends nothing. */
const CHECKPOINT_MS = 5000;

/** Commits batches with their cursors, and keeps the run's totals. */
export class Writer {
  read = 0;
  added = 0;
  changed = 0;
  private storedAt = performance.now();

  constructor(
    private readonly job: Job<SyncSettings>,
    private readonly source: string,
    /** The cursor as it stands in the log. */
    public stored: string | null,
  ) {}

  async write(batch: Batch | undefined, wanted: string | null, isLast = false): Promise<void> {
    const { job, source, stored: from } = this;
    job.signal.throwIfAborted();
    // A cursor that holds a secret is not stored. Going on from an earlier one is safe.
    const cursor = wanted === null || job.mask(wanted) === wanted ? wanted : from;
    const checkpoint = isLast || performance.now() - this.storedAt > CHECKPOINT_MS;
    const items = batch ? this.itemsOf(batch) : [];
    const done = await job.store.commit({
      collection: job.settings.collection,
      source,
      items,
      from,
      cursor,
      checkpoint,
    });
    if (done.cursor !== from) this.storedAt = performance.now();
    this.stored = done.cursor;
    this.read += items.length;
    this.added += done.added;
    this.changed += done.changed;
    job.beat(`read ${counted(this.read, 'item')}`, { produced: this.added + this.changed });
  }

  /** The cursor is cleared first, or the run after `unfreeze` would fail in the same way. */
  async pastItsItems(why: string): Promise<never> {
    await this.write(undefined, null, true);
    throw new Failure(`The cursor is past its items: ${why}. Check the source. The next run starts over.`, 'state');
  }

  private itemsOf({ json }: Batch): KeyedItem[] {
    const { mask } = this.job;
    const items = JSON.parse(json) as KeyedItem[];
    const clean = <Value>(value: Value, text: string): Value =>
      mask(text) === text && !text.includes('\\u') ? value : mapStrings(value, (inner) => storable(mask(inner)));
    if (mask(json) === json && !json.includes('\\u')) return items;
    const cleaned = items.map(({ key, item }) => ({ key: mask(key), item: clean(item, JSON.stringify(item)) }));
    if (new Set(cleaned.map(({ key }) => key)).size < items.length)
      throw new Failure('Some keys are secrets, which may not be stored. Name other fields in "key".');
    return cleaned;
  }
}
