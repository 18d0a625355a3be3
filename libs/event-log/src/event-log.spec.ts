import { rewriteLog } from './rewrite';
import { LIMITS, Refusal } from '#libs/contracts';
import { eventually, startPostgres } from '#libs/testing';
import { Database, EventLog, LogTail, earliestTimer, eventsAfter, headOf, Outage, pageToFold, parseEvent } from '.';

/** Each event counts up the counters that it names, and records the values that its decision saw. */
const counter = {
  name: 'counter',
  initial: { count: 0 },
  idsOf: ({ data }) => data.ids,
  evolve: ({ count }, { data }) => ({ count: count + 1, due: data.due }),
  dueAt: ({ due }) => due ?? null,
};
const bump = (read, { ids, ...more }) => [
  { type: 'counter.bumped', subject: 'test', data: { ids, saw: ids.map((id) => read(counter, id).count), ...more } },
];
const range = (length) => Array.from({ length }, (_, index) => index);
let postgres, database, log, start;

const replica = (sql = database) => new EventLog(sql, [counter], 60_000);
const counts = (...ids) => replica().query((read) => ids.map((id) => read(counter, id).count));
const statuses = async (promises) => (await Promise.allSettled(promises)).map(({ status }) => status);

async function appended(after = start) {
  const { events, last } = await eventsAfter(database, after);
  return [...events.map(parseEvent), ...(last ? [] : await appended(after + events.length))];
}

beforeAll(async () => {
  postgres = await startPostgres();
  database = new Database(postgres.url);
});
beforeEach(async () => {
  log = replica();
  start = await headOf(database);
});
afterAll(async () => {
  await database.close();
  await postgres.stop();
});

describe('replicas that contend', () => {
  it('lose no update, and never show a reader a gap', async () => {
    const shared = ['s0', 's1', 's2'];
    const writers = range(4).flatMap((writer) => {
      const own = replica();
      return range(6).map(async (client) => {
        for (const turn of range(15)) {
          const ids =
            turn % 2 ? [`own${writer}.${client}`] : [shared[(client + turn) % 3], shared[(client + turn + 1) % 3]];
          await own.execute(bump, { ids });
        }
      });
    });
    const seen = [];
    const reader = async () => {
      while (seen.length < 360) seen.push(...(await appended(seen.at(-1)?.position ?? start)));
    };
    await Promise.all([...writers, reader()]);

    expect(seen.map(({ position }) => position - start - 1)).toEqual(range(360));
    const totals = {};
    for (const { data } of seen) {
      expect(data.saw).toEqual(data.ids.map((id) => totals[id] ?? 0));
      for (const id of data.ids) totals[id] = (totals[id] ?? 0) + 1;
    }
    expect(await counts(...shared)).toEqual(shared.map((id) => totals[id]));
  });

  it('each keep the order of their own commands on a stream, across groups', async () => {
    const sent = range(2).flatMap((writer) => {
      const own = replica();
      return range(1100).map((turn) => own.execute(bump, { ids: ['ordered'], writer, turn }));
    });
    await Promise.all(sent);
    const events = (await appended()).map(({ data }) => data);
    expect(events.map(({ saw }) => saw[0])).toEqual(range(2200));
    for (const writer of range(2)) {
      expect(events.filter((data) => data.writer === writer).map(({ turn }) => turn)).toEqual(range(1100));
    }
  });

  it('let only one take what is free, guarded by a stream that it only read', async () => {
    const take = (read, [mine, theirs]) => (read(counter, theirs).count > 0 ? [] : bump(read, { ids: [mine] }));
    const pairs = range(30).map((index) => [`left${index}`, `right${index}`]);
    for (const pair of pairs) await Promise.all([log.execute(take, pair), replica().execute(take, pair.toReversed())]);
    expect(await appended()).toHaveLength(30);
  });

  it('decide again only the command that conflicts', async () => {
    await replica().execute(bump, { ids: ['moved'] });
    const [stale, fresh] = [jest.fn(bump), jest.fn(bump)];
    await Promise.all([log.execute(stale, { ids: ['moved', 'beside'] }), log.execute(fresh, { ids: ['untouched'] })]);
    expect([stale.mock.calls.length, fresh.mock.calls.length]).toEqual([2, 1]);
    expect(await counts('moved', 'beside', 'untouched')).toEqual([2, 1, 1]);
  });
});

describe('a stale cache', () => {
  async function stale(id) {
    await log.execute(bump, { ids: [id] });
    await replica().execute(bump, { ids: [id] });
  }

  it('yields no wrong no-op', async () => {
    await stale('no-op');
    await log.execute((read) => (read(counter, 'no-op').count === 1 ? [] : bump(read, { ids: ['no-op'] })));
    expect(await counts('no-op')).toEqual([3]);
  });

  it('yields no wrong refusal', async () => {
    await stale('refusal');
    const refuseAtOne = (read) => {
      if (read(counter, 'refusal').count === 1) throw new Refusal('conflict', 'one');
      return [];
    };
    await expect(log.execute(refuseAtOne)).resolves.toEqual([]);
  });

  it('yields no wrong answer from a stream that the first one leads to', async () => {
    await stale('pointer');
    await stale('target2');
    expect(await log.query((read) => read(counter, `target${read(counter, 'pointer').count}`).count)).toBe(2);
  });
});

describe('in a group', () => {
  const raise = () => {
    throw new Error('bug');
  };

  it.each([
    ['a decision that throws', raise, 'bug'],
    ['an oversized event', (read, ids) => bump(read, { ids, text: 'é'.repeat(LIMITS.eventBytes / 2) }), 'at most'],
    ['a subject that is no name', (read, ids) => [{ ...bump(read, { ids })[0], subject: 'a\nb' }], 'not a name'],
    ['a stream id with a line break', (read, ids) => bump(read, { ids: [...ids, 'a\nb'] }), 'No counter'],
    [
      'a timer that PostgreSQL refuses',
      (read, ids) => bump(read, { ids: [...ids, 'timer'], due: 'soon' }),
      'timestamp',
    ],
  ])('%s fails only itself, and as a whole', async (_, bad, message) => {
    const [shared, own] = [`shared${start}`, `own${start}`];
    const sent = [
      log.execute(bump, { ids: [own] }),
      log.execute((read) => [...bump(read, { ids: [own] }), ...bad(read, [shared, 'never'])]),
      log.execute(bump, { ids: [shared] }),
    ];
    expect(await statuses(sent)).toEqual(['fulfilled', 'rejected', 'fulfilled']);
    await expect(sent[1]).rejects.toThrow(message);
    expect(await counts(shared, own, 'never')).toEqual([1, 1, 0]);
    expect((await appended()).map(({ position }) => position - start)).toEqual([1, 2]);
  });

  it('a NUL and a lone surrogate are replaced, and other text is kept', async () => {
    const texts = ['a\0b', 'a\ud800b', '\\u0000 😀 "\n\\', ''];
    await Promise.all(texts.map((text) => log.execute(bump, { ids: ['text'], in: { [text]: text } })));
    const stored = ['a\ufffdb', 'a\ufffdb', ...texts.slice(2)];
    expect((await appended()).map(({ data }) => data.in)).toEqual(stored.map((text) => ({ [text]: text })));
  });

  it('one stream may be written many times, and each reply sees its own command last', async () => {
    const twice = (read) => [...bump(read, { ids: ['twice'] }), ...bump(read, { ids: ['twice'] })];
    const reply = (read) => read(counter, 'twice').count;
    expect(await Promise.all(range(3).map(() => log.execute(twice, undefined, { reply })))).toEqual([2, 4, 6]);
  });
});

it('reads large events back in pages of bounded size', async () => {
  await Promise.all(range(8).map(() => log.execute(bump, { ids: [], text: 'x'.repeat(800_000) })));
  const { events, last } = await eventsAfter(database, start);
  expect([events.length, last]).toEqual([6, false]);
  expect(await appended()).toHaveLength(8);
  expect(await pageToFold(database, start, start + 8)).toEqual(events.map(parseEvent));
});

it.each(["update events set type = 'x'", 'delete from events', 'truncate events'])('refuses %s', async (statement) => {
  await expect(database.query(statement)).rejects.toThrow('append-only');
});

describe('the way past the append-only triggers', () => {
  const update = 'update events set size = size';
  const remove = 'delete from events where position < 0';
  const attempt = (reason: string, statement: string) =>
    database.transaction((sql) => rewriteLog(sql, reason as 'erasure', () => sql.query(statement)));

  it.each([
    ['erasure', update],
    ['retention', update],
    ['retention', remove],
  ])('lets %s %s', async (reason, statement) => {
    await expect(attempt(reason, statement)).resolves.toEqual([]);
  });

  it.each([
    ['erasure', remove],
    ['erasure', 'update events set position = position'],
    ['retention', 'update events set time = time'],
    ['retention', 'truncate events'],
    ['whim', update],
  ])('does not let %s %s', async (reason, statement) => {
    await expect(attempt(reason, statement)).rejects.toThrow('append-only');
  });

  it('leaves a reader a tombstone at each deleted position, however long the gap', async () => {
    const after = await headOf(database);
    await replica().execute(() => range(2500).flatMap(() => bump(null, { ids: [] })), undefined);
    const kept = [1, 2, 2300, 2500];
    await attempt('retention', `delete from events where position > ${after} and position - ${after} not in (${kept})`);

    const read = [];
    for (let last = false; !last;) {
      const page = await eventsAfter(database, after + read.length);
      read.push(...page.events.map(({ position, type }) => [position - after, type]));
      last = page.last;
    }
    expect(read).toEqual(range(2500).map((at) => [at + 1, kept.includes(at + 1) ? 'counter.bumped' : 'event.erased']));
    expect((await eventsAfter(database, after + 9, after + 10)).events).toMatchObject([{ position: after + 10 }]);

    const folded = [];
    while (folded.length < 2500) folded.push(...(await pageToFold(database, after + folded.length, after + 2500)));
    expect(folded).toEqual(await appended(after));
  });

  it('closes when the work ends, and does not open outside a transaction', async () => {
    const afterwards = database.transaction(async (sql) => {
      await rewriteLog(sql, 'erasure', async () => {});
      await sql.query(update);
    });
    await expect(afterwards).rejects.toThrow('append-only');
    await expect(rewriteLog(database, 'erasure', () => database.query(update))).rejects.toThrow('append-only');
  });
});

describe('an outage', () => {
  it('fails what is waiting, and the same log carries on afterwards', async () => {
    await log.execute(bump, { ids: ['outage'] });
    await postgres.crash();
    const during = [log.execute(bump, { ids: ['outage'] }), log.query((read) => read(counter, 'outage'))];
    await Promise.all(during.map((command) => expect(command).rejects.toThrow(Outage)));
    await postgres.start();
    await eventually(() => log.execute(bump, { ids: ['outage'] }));
    expect((await appended()).map(({ data }) => data.saw)).toEqual([[0], [1]]);
  });

  it('that hides a commit does not make the repeat append again', async () => {
    const query = jest.fn((...given) => database.query(...given));
    query.mockImplementationOnce((...given) => database.query(...given).then(() => Promise.reject(new Outage('cut'))));
    const cut = replica({ query });
    const first = (read) => (read(counter, 'hidden').count > 0 ? [] : bump(read, { ids: ['hidden'] }));
    await expect(cut.execute(first)).rejects.toThrow(Outage);
    expect(await cut.execute(first)).toEqual([]);
    expect(await appended()).toHaveLength(1);
  });
});

it('reads only the rows that it changes, though its plans were made for empty tables', async () => {
  const leased = { ...counter, leasedAttempt: ({ count }) => (count === 1 ? 1 : null) };
  const session = await database.session();
  const own = new EventLog(session, [leased], 60_000);
  const step = (id) => own.record({ type: 'counter.bumped', subject: 'test', data: { ids: [id] } });
  await session.query('analyze leases');
  await step('planned');
  await step('planned');
  await Promise.all(range(300).map((index) => step(`leased${index}`)));

  const rowsRead = 'select sum(seq_tup_read + idx_tup_fetch)::integer as rows from pg_stat_xact_user_tables';
  await session.query('begin');
  const [before] = await session.query(rowsRead);
  await step('leased7');
  const [after] = await session.query(rowsRead);
  await session.query('commit');
  session.end();
  expect(after.rows - before.rows).toBeLessThan(20);
});

it('asks for a timer again only after an append, by this process or another', async () => {
  const kind = { ...counter, name: 'timed' };
  const [own, other] = [new Database(postgres.url), new Database(postgres.url)];
  const tail = new LogTail(own);
  const setTimer = (sql, due) =>
    new EventLog(sql, [kind], 60_000).record({ type: 'counter.bumped', subject: 'test', data: { ids: ['t'], due } });
  await tail.after(0);
  const query = jest.spyOn(own, 'query');
  expect([await earliestTimer(own, kind), await earliestTimer(own, kind)]).toEqual([Infinity, Infinity]);
  expect(query).toHaveBeenCalledTimes(1);

  await setTimer(own, '2030-01-01T00:00:00Z');
  expect(await earliestTimer(own, kind)).toBe(Date.parse('2030-01-01T00:00:00Z'));
  await setTimer(other, '2029-01-01T00:00:00Z');
  await eventually(async () => expect(await earliestTimer(own, kind)).toBe(Date.parse('2029-01-01T00:00:00Z')), {
    timeoutMs: 10_000,
  });
  tail.close();
  await Promise.all([own.close(), other.close()]);
});

it('lets a crowd of readers at different positions query two at a time, and share what they read', async () => {
  await log.execute(() => range(600).flatMap(() => bump(null, { ids: [] })), undefined);
  let [queries, underWay, most] = [0, 0, 0];
  const counted = Object.create(database);
  counted.query = (...args) => {
    [queries, most] = [queries + 1, Math.max(most, ++underWay)];
    return database.query(...args).finally(() => underWay--);
  };
  const tail = new LogTail(counted);
  const pages = await Promise.all(range(500).map((behind) => tail.afterInTurn(start + behind)));
  tail.close();
  expect(pages.map((page) => [page[0].position, page.length])).toEqual(
    range(500).map((at) => [start + at + 1, 600 - at]),
  );
  expect([queries, most]).toEqual([2, 2]);
});
