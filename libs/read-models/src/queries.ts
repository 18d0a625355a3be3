import { setTimeout as delay } from 'node:timers/promises';
import { DataSource, LessThan, MoreThan, QueryFailedError, Raw, type Repository } from 'typeorm';
import { Refusal, type Incident, type OutboxItem, type Page, type Run, type Runner } from '#libs/contracts';
import { Outage, cursorOf, eventsWithoutInput, fromDriver, lagsOf, type Database } from '#libs/event-log';
import { once } from '#libs/platform';
import { ENTITIES, entityOf } from './entities';
import { LIVE_SCHEMA, type Projection, type Row } from './projection';
import * as projections from './projections';
import { runnerFrom, type RunnerRow } from './projections/runners';
import { runFrom } from './run-view';

/** How long a read waits for a projector that is not moving at all. */
const PATIENCE_MS = 8000;
const STALLED_MS = 1000;
const MISSING_TABLE = '42P01';
const MISSING_ADVICE = 'A read model is missing. `midwatch replay` rebuilds it.';

export interface Paging {
  limit: number;
  cursor?: string;
}

/** The reads behind the API. Each sees every write that was answered before it began, on whichever replica. */
export class ReadModels {
  private readonly source: DataSource;
  private readonly connected: () => Promise<DataSource>;

  constructor(private readonly database: Database) {
    const entities = Object.values(ENTITIES);
    this.source = new DataSource({
      type: 'postgres',
      url: database.url,
      entities,
      poolSize: 4,
      connectTimeoutMS: 5000,
      installExtensions: false,
    });
    this.connected = once(() => this.source.initialize());
  }

  async run(id: string): Promise<Run | undefined> {
    const rows = await this.read(projections.runs, (runs) => runs.findBy({ id }));
    return (await this.runsAt(rows.map(({ body }) => body)))[0];
  }

  async runs(runner: string | undefined, paging: Paging): Promise<Page<Run>> {
    const { items, next_cursor } = await this.newestFirst(
      projections.runs,
      paging,
      runner === undefined ? {} : { subject: runner },
    );
    return { items: await this.runsAt(items), next_cursor };
  }

  incidents(paging: Paging, only?: 'paged'): Promise<Page<Incident>> {
    const paged = { body: Raw(() => "body ->> 'paged' = 'true'") };
    return this.newestFirst(projections.incidents, paging, only && paged);
  }

  openIncidents(): Promise<number> {
    return this.read(projections.incidents, (incidents) =>
      incidents.createQueryBuilder().where("body ->> 'status' <> 'resolved'").getCount(),
    );
  }

  incident(id: string): Promise<Incident | undefined> {
    return this.read(projections.incidents, async (incidents) => (await incidents.findOneBy({ id }))?.body);
  }

  outbox(paging: Paging): Promise<Page<OutboxItem>> {
    return this.newestFirst(projections.outbox, paging);
  }

  runner(name: string): Promise<Runner | undefined> {
    return this.read(
      projections.runners,
      async (runners) => (await this.withLastRuns(await runners.findBy({ id: name })))[0],
    );
  }

  /** By name. Without paging, all of them. */
  runners(paging?: Paging): Promise<Page<Runner>> {
    return this.read(projections.runners, async (runners) => {
      const take = paging && paging.limit + 1;
      const rows = await runners.find({ where: { id: MoreThan(paging?.cursor ?? '') }, order: { id: 'ASC' }, take });
      return pageOf(await this.withLastRuns(rows), paging?.limit ?? Infinity, ({ name }) => name);
    });
  }

  async close(): Promise<void> {
    if (this.source.isInitialized) await this.source.destroy();
  }

  /** Folds runs from the positions of their events. */
  async runsAt(rows: number[][]): Promise<Run[]> {
    const events = await eventsWithoutInput(this.database, rows.flat());
    return rows.flatMap((positions) => runFrom(positions.flatMap((position) => events.get(position) ?? [])) ?? []);
  }

  private async withLastRuns(rows: Row<RunnerRow>[]): Promise<Runner[]> {
    const last = await this.source.query<{ body: number[] }[]>(
      `select run.body from unnest($1::text[]) as runner (name),
         lateral (select body from ${LIVE_SCHEMA}.runs where subject = runner.name order by position desc limit 1) run`,
      [rows.map(({ id }) => id)],
    );
    const runs = await this.runsAt(last.map(({ body }) => body));
    const byRunner = new Map(runs.map((run) => [run.runner, run]));
    return rows.map(({ id, body }) => runnerFrom(body, byRunner.get(id) ?? null));
  }

  async newestFirst<Body>(
    projection: Projection<Body>,
    { limit, cursor }: Paging,
    filter?: object,
  ): Promise<Page<Body>> {
    const where = { position: LessThan(positionIn(cursor)), ...filter };
    const rows = await this.read(projection as Projection<unknown>, (table) =>
      table.find({ where, order: { position: 'DESC' }, take: limit + 1 }),
    );
    const { items, next_cursor } = pageOf(rows, limit, ({ position }) => String(position));
    return { items: items.map(({ body }) => body as Body), next_cursor };
  }

  /** Runs a query on one read model, once that holds every write that was answered. */
  async read<Body, T>(projection: Projection<Body>, query: (table: Repository<Row<Body>>) => Promise<T>): Promise<T> {
    await this.caughtUp();
    try {
      return await query((await this.connected()).getRepository(entityOf(projection)));
    } catch (error) {
      const cause = error instanceof QueryFailedError ? (error.driverError as NodeJS.ErrnoException) : undefined;
      if (cause?.code === MISSING_TABLE) throw new Outage(MISSING_ADVICE);
      throw fromDriver(cause ?? error);
    }
  }

  private async lacksATable(): Promise<boolean> {
    const tables = Object.keys(ENTITIES).map((name) => `${LIVE_SCHEMA}.${name}`);
    const missing = 'select from unnest($1::text[]) as name where to_regclass(name) is null';
    return (await this.database.query(missing, [tables])).length > 0;
  }

  /** Waits until the projector has passed what is in the log now. */
  private async caughtUp(): Promise<void> {
    const { head, lags } = await lagsOf(this.database);
    let position = head - (lags.projector ?? head);
    let movedAt = Date.now();
    for (let pause = 2; position < head; pause = Math.min(pause * 2, 50)) {
      if (Date.now() - movedAt > STALLED_MS && (await this.lacksATable())) throw new Outage(MISSING_ADVICE);
      if (Date.now() - movedAt > PATIENCE_MS) {
        throw new Outage(
          `The projector is ${head - position} events behind and is not moving. Check that it runs: \`midwatch doctor\`.`,
        );
      }
      await delay(pause);
      const before = position;
      position = await cursorOf(this.database, 'projector');
      if (position > before) movedAt = Date.now();
    }
  }
}

/** Makes a page of `limit` items from a list that holds one more whenever there are more. */
export function pageOf<Item>(found: Item[], limit: number, cursorOf: (item: Item) => string): Page<Item> {
  const items = found.slice(0, limit);
  return { items, next_cursor: found.length > limit ? cursorOf(items[limit - 1] as Item) : null };
}

/** The position that a newest-first page starts below. */
export function positionIn(cursor: string | undefined): number {
  if (cursor === undefined) return Number.MAX_SAFE_INTEGER;
  if (!/^\d{1,15}$/.test(cursor))
    throw new Refusal('invalid', 'That cursor is not one of this list. Pass its `next_cursor`.');
  return Number(cursor);
}
