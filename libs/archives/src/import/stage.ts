import { Refusal, type LoggedEvent, type Read, type StreamKind } from '#libs/contracts';
import { lines, streamName, textArray, type Sql } from '#libs/event-log';
import { traceOf } from '#libs/platform';
import type { ArchiveRecord, OutputRecord, StepRecord } from '../records';
import { PrivateSnapshots } from '../snapshots';
import { CLOSINGS, type Closing } from './closings';
import { positionsIn } from './positions';

const CLOSING_PAGE = 100;

/**
 * The kinds of stream that belong to the archive alone, and hold no position once they are closed. They are nearly all
 * of a history, and are folded before the log is locked. Any other is folded under the lock, on top of what is there.
 */
export const OWN_KINDS = (
  'run runner runbook revision key tab delay spend watch rating monitor monitor-file notice output output_key ' +
  'collection_item'
).split(' ');

/** An archive in tables of one session, which go when its connection does. Nobody else sees them, or waits for them. */
export class Stage {
  readonly snapshots: PrivateSnapshots;
  readonly lateKinds: StreamKind<unknown>[];
  /** How many events it has. They are numbered from 1. */
  events = 0;
  private last = { position: 0, time: '' };

  constructor(
    readonly sql: Sql,
    private readonly kinds: readonly StreamKind<unknown>[],
  ) {
    this.snapshots = new PrivateSnapshots(sql, 'staged_streams');
    this.lateKinds = kinds.filter(({ name }) => !OWN_KINDS.includes(name));
  }

  async create(): Promise<void> {
    await this.sql.query(
      `set temp_buffers = '64MB'; set jit = off;
       create temp table staged_events (
         number bigint not null, position bigint primary key, late boolean not null, time timestamptz not null,
         type text not null, subject text not null, traceparent text not null, data text not null
       );
       create index on staged_events (number) where late;
       create temp table staged_output (like run_output);
       create temp table staged_steps (like run_steps)`,
    );
    await this.snapshots.create();
  }

  async add(records: ArchiveRecord[]): Promise<void> {
    await this.addEvents(records.filter((record) => record.kind === 'event'));
    await this.addRows(
      'staged_output',
      records.filter((record) => record.kind === 'output'),
    );
    const steps = records.filter((record) => record.kind === 'step');
    await this.addRows(
      'staged_steps',
      steps.map((step) => ({ ...step, chars: JSON.stringify(step.entry).length })),
    );
  }

  /** Pauses and ends all that is in it, as of the export. */
  async close(exported_at: string): Promise<void> {
    const time = this.last.time > exported_at ? this.last.time : exported_at;
    for (const closing of CLOSINGS) await this.closeKind(closing, time);
    const [due] = await this.sql.query<{ name: string }>(
      `select name from ${this.snapshots.table} where due_at is not null limit 1`,
    );
    if (due) throw new Refusal('invalid', `The archive has work under way that an import cannot end: ${due.name}.`);
  }

  private async closeKind(closing: Closing, time: string): Promise<void> {
    const { kind, only = 'true', alsoReads } = closing;
    for (let after = streamName(kind, ''); ;) {
      // "0" is the character after "/".
      const page = await this.sql.query<{ name: string }>(
        `select name from ${this.snapshots.table} where name > $2 and name < $1 || '0' and ${only}
         order by name limit ${CLOSING_PAGE}`,
        [kind.name, after],
      );
      if (page.length === 0) return;
      const ids = page.map(({ name }) => name.slice(kind.name.length + 1));
      const states = await this.snapshots.states(
        ids.flatMap((id) => [kind, alsoReads ?? kind].map((one) => streamName(one, id))),
      );
      const read = ((one, id) => states.get(streamName(one, id)) ?? one.initial) as Read;
      const events = ids.flatMap((id) => closing.close(read, id, new Date(time)));
      await this.addEvents(
        events.map((event, index) => ({
          ...event,
          position: this.last.position + index + 1,
          time,
          traceparent: event.traceparent ?? traceOf(),
        })),
      );
      after = streamName(kind, ids.at(-1) as string);
    }
  }

  private async addEvents(events: LoggedEvent[]): Promise<void> {
    if (events.length === 0) return;
    for (const event of events) {
      if (event.position <= this.last.position)
        throw new Refusal('invalid', `The archive's event at position ${event.position} is out of order.`);
      this.last = event;
      event.imported = true;
    }
    const isLate = (event: LoggedEvent): boolean =>
      positionsIn(event).length > 0 || this.lateKinds.some((kind) => kind.idsOf(event).length > 0);
    const columns: [type: string, cell: (event: LoggedEvent, index: number) => string | number][] = [
      ['bigint', (_, index) => this.events + index + 1],
      ['bigint', ({ position }) => position],
      ['boolean', (event) => Number(isLate(event))],
      ['timestamptz', ({ time }) => time],
      ['text', ({ type }) => type],
      ['text', ({ subject }) => subject],
      ['text', ({ traceparent }) => traceparent],
      ['text', ({ data }) => JSON.stringify(data)],
    ];
    await this.sql.query(
      `insert into staged_events select ${columns.map(([type], index) => `unnest(${textArray(index + 1, type)})`).join()}`,
      columns.map(([, cell]) => lines(events.map(cell))),
    );
    this.events += events.length;
    await this.snapshots.fold(this.kinds, events);
  }

  private async addRows(table: string, rows: (OutputRecord | StepRecord)[]): Promise<void> {
    if (rows.length === 0) return;
    await this.sql.query(`insert into ${table} select * from json_populate_recordset(null::${table}, $1)`, [
      JSON.stringify(rows),
    ]);
  }
}
