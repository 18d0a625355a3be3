import { NO_PROGRESS } from '#libs/contracts';
import { eventually, startPostgres } from '#libs/testing';
import { MIGRATIONS } from '#migrations';
import {
  activeRoles,
  actOnDue,
  advanceCursor,
  allStreams,
  cursorOf,
  Database,
  dueStreams,
  earliestTimer,
  EventLog,
  expireLeases,
  headOf,
  Leadership,
  leaseOf,
  LogTail,
  Outage,
  renewLeases,
  serveTimers,
} from '.';

/** A stream whose state is its last event's data. */
const kindNamed = (name) => ({
  name,
  initial: {},
  idsOf: ({ data }) => (data.kind === name ? [data.id] : []),
  evolve: (_, { data }) => data,
  dueAt: ({ due }) => due ?? null,
  leasedAttempt: ({ attempt }) => attempt ?? null,
});
const [job, jobs] = [kindNamed('job'), kindNamed('jobs')];
const HOUR_MS = 3_600_000;
let postgres, database, log;

const set = (id, state = {}, through = log) =>
  through.record({ type: 'job.set', subject: 'test', data: { kind: 'job', id, ...state } });

async function idsIn(pages) {
  const ids = [];
  for await (const page of pages) ids.push(...page.map(({ id }) => id));
  return ids;
}

beforeAll(async () => {
  postgres = await startPostgres();
  database = new Database(postgres.url);
  log = new EventLog(database, [job, jobs], HOUR_MS);
});
afterAll(async () => {
  await database.close();
  await postgres.stop();
});

describe('migrations', () => {
  it('run once when replicas start together, and a newer schema is refused', async () => {
    const url = await postgres.createDatabase();
    const [late, ...replicas] = Array.from({ length: 4 }, () => new Database(url));
    await Promise.all(replicas.map((replica) => replica.ready()));
    expect(await replicas[0].query('select name from migrations order by id')).toEqual(
      MIGRATIONS.map(({ name }) => ({ name })),
    );
    await replicas[0].query("insert into migrations (timestamp, name) values (1, 'FromTheFuture')");
    await expect(late.query('select')).rejects.toThrow('migrated by a newer Midwatch (FromTheFuture)');
    await Promise.all([late, ...replicas].map((replica) => replica.close()));
  });
});

it('rolls back a transaction that fails, and does not call its fault an outage', async () => {
  const failed = database.transaction(async (sql) => {
    await sql.query("insert into cursors values ('relay', 5)");
    await sql.query('select 1 / 0');
  });
  await expect(failed).rejects.toMatchObject({ code: '22012' });
  expect(await cursorOf(database, 'relay')).toBe(0);
});

it('never moves a cursor back', async () => {
  for (const position of [7, 3]) await advanceCursor(database, 'alerter', position);
  expect(await cursorOf(database, 'alerter')).toBe(7);
});

describe('timers', () => {
  it('are found oldest first, across pages, for their own kind only', async () => {
    const ids = Array.from({ length: 1200 }, (_, index) => `t${1000 + index}`);
    await Promise.all([
      ...ids.map((id) => set(id, { due: '2027-01-02T00:00:00Z' })),
      set('z-early', { due: '2027-01-01T00:00:00Z', pool: 'gpu' }),
      set('late', { due: '2027-01-03T00:00:00Z' }),
      set('other', { kind: 'jobs', due: '2026-01-01T00:00:00Z' }),
    ]);
    const now = new Date('2027-01-02');
    expect(await idsIn(dueStreams(database, job, now))).toEqual(['z-early', ...ids]);
    expect(await idsIn(dueStreams(database, job, now, { pool: 'gpu' }))).toEqual(['z-early']);
    expect(await earliestTimer(database, job, now)).toBe(Date.parse('2027-01-03'));
    expect(await idsIn(allStreams(database, jobs))).toEqual(['other']);
    expect((await idsIn(allStreams(database, job))).filter((id) => /^t\d/.test(id))).toEqual(ids);

    await set('other', { kind: 'jobs' });
    expect(await earliestTimer(database, jobs)).toBe(Infinity);

    // A fault on the first page is thrown only after every other stream has had its turn.
    const acted = [];
    const acting = actOnDue(database, job, now, async ({ id }) => {
      if (id === 'z-early') throw new Error('stuck');
      acted.push(id);
    });
    await expect(acting).rejects.toThrow('stuck');
    expect(acted).toEqual(ids);
  });

  it('are served only when one is due, and one that stays due does not shorten the wait', async () => {
    const serve = jest.fn();
    await set('later', { kind: 'jobs', due: '9000-01-01T00:00:00Z' });
    expect(await serveTimers(database, jobs, serve)).toBeGreaterThan(0);
    expect(serve).not.toHaveBeenCalled();

    await set('stuck', { kind: 'jobs', due: '2020-01-01T00:00:00Z' });
    expect(await serveTimers(database, jobs, serve)).toBeGreaterThan(0);
    expect(serve).toHaveBeenCalledTimes(1);
  });
});

describe('leadership', () => {
  it('goes to one replica of each role, and to the next when that one lets go', async () => {
    const [first, second, other] = ['relay', 'relay', 'alerter'].map((role) => new Leadership(database, role));
    const deposed = await first.acquire();
    expect(await first.acquire()).toBe(deposed);
    expect(await second.acquire()).toBeUndefined();
    expect(await activeRoles(database, ['relay', 'alerter'])).toEqual(['relay']);
    expect(await other.acquire()).toBeDefined();
    first.release();
    expect(deposed.aborted).toBe(true);
    await eventually(async () => expect(await second.acquire()).toBeDefined());
    expect(await first.acquire()).toBeUndefined();
    for (const replica of [first, second, other]) replica.release();
  });
});

describe('the tail', () => {
  it('gives every reader each event in order, wherever it starts', async () => {
    const tail = new LogTail(database);
    const head = await headOf(database);
    const follow = async (from) => {
      const seen = [];
      while (from + seen.length < head + 20) seen.push(...(await tail.after(from + seen.length)));
      expect(seen.map(({ position }) => position)).toEqual(seen.map((_, index) => from + index + 1));
    };
    const readers = [0, head, head, head + 10].map(follow);
    for (let count = 0; count < 20; count++) await set('tail');
    await Promise.all(readers);
    expect(await tail.after(head + 20)).toEqual([]);
    tail.close();
  });
});

describe('a lease', () => {
  const progress = { ...NO_PROGRESS, produced: 42, heartbeat: null };
  const renew = async (id, attempt, ms = HOUR_MS) => [
    ...(await renewLeases(database, job, [{ id, attempt, progress }], ms)),
  ];

  it('comes and goes with the append, and only its own attempt renews it', async () => {
    await set('held', { attempt: 1 });
    expect([await renew('held', 2), await renew('held', 1)]).toEqual([[], ['held']]);
    await set('held', { attempt: 1, note: 'changed' });
    expect(await leaseOf(database, job, 'held')).toEqual({ id: 'held', attempt: 1, progress });
    await set('held');
    expect(await leaseOf(database, job, 'held')).toBeUndefined();
  });

  it('that was declared expired cannot be renewed, and the next attempt gets a new one', async () => {
    const hasty = new EventLog(database, [job], 0);
    await Promise.all([set('lapsed', { attempt: 1 }, hasty), set('renewed', { attempt: 1 }, hasty)]);
    await Promise.all([renew('lapsed', 1, 0), renew('renewed', 1)]);
    const lapsed = [{ id: 'lapsed', attempt: 1, progress }];
    await eventually(async () => expect(await expireLeases(database, job)).toEqual(lapsed));
    expect(await renew('lapsed', 1)).toEqual([]);
    expect(await expireLeases(database, job)).toEqual(lapsed);

    await Promise.all([set('lapsed'), set('lapsed', { attempt: 2 })]);
    expect(await expireLeases(database, job)).toEqual([]);
    expect([await renew('lapsed', 1), await renew('lapsed', 2)]).toEqual([[], ['lapsed']]);
  });
});

it('carries on after a crash: leases, leadership, the tail, and a process that started meanwhile', async () => {
  const [leader, tail, newcomer] = [
    new Leadership(database, 'projector'),
    new LogTail(database),
    new Database(postgres.url),
  ];
  await set('survivor', { attempt: 1 });
  const head = await headOf(database);
  await tail.after(head - 1);
  const deposed = await leader.acquire();

  await postgres.crash();
  await eventually(() => expect(deposed.aborted).toBe(true));
  for (const call of [() => leader.acquire(), () => tail.after(head), () => headOf(newcomer)]) {
    await expect(call()).rejects.toThrow(Outage);
  }

  await postgres.start();
  await eventually(() => set('after'));
  expect(await headOf(newcomer)).toBe(head + 1);
  expect(await tail.after(head)).toMatchObject([{ position: head + 1 }]);
  expect(await leader.acquire()).toMatchObject({ aborted: false });
  expect(await leaseOf(database, job, 'survivor')).toMatchObject({ attempt: 1 });
  leader.release();
  tail.close();
  await newcomer.close();
});
