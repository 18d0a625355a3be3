import 'reflect-metadata';
import { Catch, Controller, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { EventPattern, Payload } from '@nestjs/microservices';
import { throwError } from 'rxjs';
import { consumerName, EVENTS_STREAM } from '#libs/contracts';
import { advanceCursor, cursorOf, Database, EventLog, eventsAfter, headOf, LogTail, Outage } from '#libs/event-log';
import { Loops } from '#libs/platform';
import { eventually, startNats, startPostgres } from '#libs/testing';
import { agreesWithLog, Broker, findFeed, JetStreamTransport, publishEvents, recreateFeed } from '.';

const service = 'alerter';
const quiet = { debug() {}, info() {}, error() {} };
const range = (length) => Array.from({ length }, (_, index) => index + 1);
let postgres, nats, database, tail, broker, log, link, feed, running;

const append = (...names) =>
  Promise.all(
    names.map((name) =>
      log.record({ type: `test.${name === 'other' ? name : 'wanted'}`, subject: 'test', data: { name } }),
    ),
  );
const unpublished = async () => (await eventsAfter(database, (await findFeed(link)).position)).events;
const consumerInfo = () => link.manager.consumers.info(EVENTS_STREAM, consumerName(service));
const attached = () => eventually(async () => expect((await consumerInfo()).num_waiting).toBeGreaterThan(0));
const caughtUp = () => eventually(async () => expect(await cursorOf(database, service)).toBe(await headOf(database)));

async function emit(...names) {
  await append(...names);
  await publishEvents(link, feed, await unpublished());
}

@Catch()
class PassOn {
  catch(error) {
    return throwError(() => error);
  }
}

/** A replica of a Nest service, which notes each event that its handler gets through. */
async function startReplica(handle = () => {}) {
  const replica = { handled: [], dead: [], drains: [] };

  @Controller()
  class Handler {
    @EventPattern('test.wanted')
    async take(@Payload() { data }) {
      await handle(data.name);
      replica.handled.push(data.name);
    }
  }
  @Module({ controllers: [Handler] })
  class Service {}

  const deadLetter = async ({ data }, reason) => replica.dead.push([data.name, reason]);
  const redelivered = async (outcome) => replica.drains.push(outcome);
  const loops = new Loops(quiet);
  const strategy = new JetStreamTransport({ service, database, tail, broker, loops, deadLetter, redelivered });
  const app = await NestFactory.createMicroservice(Service, { strategy, logger: false });
  await app.useGlobalFilters(new PassOn()).listen();
  running.push(app);
  return Object.assign(replica, { stop: () => app.close() });
}

beforeAll(async () => {
  [postgres, nats] = await Promise.all([startPostgres(), startNats()]);
  database = new Database(postgres.url);
  tail = new LogTail(database);
  broker = new Broker(nats.url);
  log = new EventLog(database, [], 60_000);
});
beforeEach(async () => {
  running = [];
  const head = await headOf(database);
  link = await broker.link();
  feed = await recreateFeed(link, head);
  await advanceCursor(database, service, head);
});
afterEach(() => Promise.all(running.map((app) => app.close())));
afterAll(async () => {
  tail.close();
  await Promise.all([broker.close(), database.close()]);
  await Promise.all([postgres.stop(), nats.stop()]);
});

describe('the feed', () => {
  async function positions() {
    const { position } = await findFeed(link);
    const messages = range(position - feed.base).map((seq) => link.manager.streams.getMessage(EVENTS_STREAM, { seq }));
    return (await Promise.all(messages)).map((message) => message.json().position - feed.base);
  }

  it('carries CloudEvents under their type and subject', async () => {
    await emit('é "😀"');
    const message = await link.manager.streams.getMessage(EVENTS_STREAM, { seq: 1 });
    expect(message.subject).toBe('midwatch.events.test.wanted.test');
    expect(message.json()).toMatchObject({ specversion: '1.0', position: feed.base + 1, data: { name: 'é "😀"' } });
  });

  it('holds each event once, in order, when two relays publish', async () => {
    await append(...range(300));
    const rival = new Broker(nats.url);
    const relay = async (own, pageSize) => {
      for (let events; (events = await unpublished()).length > 0;) {
        await publishEvents(own, feed, events.slice(0, pageSize)).catch(() => undefined);
      }
    };
    const rivalLink = await rival.link();
    await Promise.all([relay(link, 17), relay(rivalLink, 40)]);
    await rival.close();
    expect(await positions()).toEqual(range(300));
  });

  it.each([
    ['its first event again', 0, 1],
    ['a later event again', 1, 2],
    ['an event that would leave a gap', 3, 4],
  ])('refuses %s', async (_, from, to) => {
    await append(...range(4));
    const events = await unpublished();
    await publishEvents(link, feed, events.slice(0, 2));
    await expect(publishEvents(link, feed, events.slice(from, to))).rejects.toThrow('wrong last sequence');
    expect(await positions()).toEqual([1, 2]);
  });

  it('disagrees with a log that is shorter, or has another event at its end', async () => {
    const agrees = async () => agreesWithLog(link, database, await findFeed(link));
    await emit('a');
    expect(await agrees()).toBe(true);
    const [event] = (await eventsAfter(database, feed.base)).events;
    await publishEvents(link, feed, [{ ...event, position: event.position + 1, time: '2020-01-01T00:00:00.000Z' }]);
    expect(await agrees()).toBe(false);
    await append('b');
    expect(await agrees()).toBe(false);
  });
});

describe('the transport', () => {
  it('hands over what came before it started and after, in order, and acknowledges it', async () => {
    await emit('a', 'other');
    const replica = await startReplica();
    await attached();
    await emit('b', 'c', 'other');
    await caughtUp();
    expect(replica.handled).toEqual(['a', 'b', 'c']);
    await eventually(async () => expect(await consumerInfo()).toMatchObject({ num_pending: 0, num_ack_pending: 0 }));
  });

  it('acknowledges nothing while it tries a failed handler again', async () => {
    let finish;
    const handle = jest.fn(() => new Promise((resolve) => (finish = resolve))).mockRejectedValueOnce(new Error('once'));
    const replica = await startReplica(handle);
    await attached();
    await emit('a');
    await eventually(() => expect(handle).toHaveBeenCalledTimes(2));
    const during = [await cursorOf(database, service), (await consumerInfo()).num_ack_pending];
    finish();
    expect(during).toEqual([feed.base, 1]);
    await caughtUp();
    expect(replica).toMatchObject({ handled: ['a'], dead: [] });
  });

  it('dead-letters an event after three tries, and goes on', async () => {
    const handle = jest.fn((name) => name === 'poison' && Promise.reject(new Error('bad shape')));
    const replica = await startReplica(handle);
    await attached();
    await emit('poison', 'a');
    await emit('b');
    await caughtUp();
    expect(replica).toMatchObject({ handled: ['a', 'b'], dead: [['poison', 'bad shape']] });
    expect(handle.mock.calls.filter(([name]) => name === 'poison')).toHaveLength(3);
  });

  it('drains its own dead letters from behind its cursor, and reports how each drain went', async () => {
    let tries = 0;
    const replica = await startReplica(() => ++tries <= 4 && Promise.reject(new Error('bad shape')));
    await emit('poison');
    await caughtUp();
    const letter = { dead_letter_id: 'dead_1', position: await headOf(database) };
    for (const data of [
      { service, drain: 1 },
      { service: 'scheduler', drain: 1 },
      { service, drain: 2 },
    ]) {
      await log.record({ type: 'dead_letter.redelivered', subject: 'test', data: { ...letter, ...data } });
      await emit();
      await caughtUp();
    }
    expect(replica).toMatchObject({
      handled: ['poison'],
      dead: [['poison', 'bad shape']],
      drains: [
        { drain: 1, failure: 'bad shape' },
        { drain: 2, failure: undefined },
      ],
    });
  });

  it('dead-letters nothing in an outage, however many tries it lasts', async () => {
    let tries = 0;
    const replica = await startReplica(() => ++tries <= 4 && Promise.reject(new Outage('away')));
    await emit('a');
    await caughtUp();
    expect(replica).toMatchObject({ handled: ['a'], dead: [] });
  });

  it('fills a gap in what the broker delivers from the log', async () => {
    const replica = await startReplica();
    await attached();
    await append('lost', 'b');
    const [lost, next] = await unpublished();
    // A message of another type holds the place, and the consumer is not shown it.
    await link.manager.consumers.update(EVENTS_STREAM, consumerName(service), {
      filter_subject: 'midwatch.events.test.wanted.*',
    });
    await publishEvents(link, feed, [{ ...lost, type: 'test.hidden' }, next]);
    await caughtUp();
    expect(replica.handled).toEqual(['lost', 'b']);
  });

  it('gets from the log an event that the broker never delivers', async () => {
    const replica = await startReplica();
    await attached();
    await append('a');
    await caughtUp();
    expect(replica.handled).toEqual(['a']);
  });

  it.each([
    ['its consumer is deleted', () => link.manager.consumers.delete(EVENTS_STREAM, consumerName(service))],
    ['the stream is made again with another base', async () => (feed = await recreateFeed(link, feed.base + 1))],
    [
      'the broker is wiped',
      async () => {
        await nats.wipe();
        await eventually(() => expect(link.closed.aborted).toBe(true));
        link = await eventually(() => broker.link());
        feed = await recreateFeed(link, feed.base);
      },
    ],
  ])('repeats and loses nothing when %s', async (_, mishap) => {
    const replica = await startReplica();
    await attached();
    await emit('a', 'b');
    await caughtUp();
    await mishap();
    await emit('c');
    await caughtUp();
    await attached();
    expect(replica.handled).toEqual(['a', 'b', 'c']);
  });

  it('hands over a flood once and in order, and what follows it', async () => {
    const replica = await startReplica();
    await attached();
    const names = range(5000);
    for (let from = 0; from < names.length; from += 500) await emit(...names.slice(from, from + 500));
    await caughtUp();
    await emit('after');
    await caughtUp();
    expect(replica.handled).toEqual([...names, 'after']);
  });

  it('lets a standby take over where the active replica stopped', async () => {
    const active = await startReplica();
    await attached();
    const standby = await startReplica();
    await emit('a');
    await caughtUp();
    await active.stop();
    await emit('b');
    await caughtUp();
    expect([active.handled, standby.handled]).toEqual([['a'], ['b']]);
  });
});
