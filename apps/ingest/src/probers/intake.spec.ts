import 'reflect-metadata';
import { Database, EventLog } from '#libs/event-log';
import { STREAM_KINDS } from '#libs/host';
import { applyMonitors, createProber } from '#libs/monitors';
import { startPostgres } from '#libs/testing';
import { Intake } from './intake';

let postgres;
let database;

beforeAll(async () => {
  postgres = await startPostgres();
  database = new Database(postgres.url);
});
afterAll(async () => {
  await database?.close();
  await postgres?.stop();
});

const attempt = (monitor, probe, number = 1) => ({
  ...{ monitor, revision: 1, slot: 0, probe, number },
  ...{ passed: false, duration_ms: 1 },
});
const batchesOf = async (prober) => {
  const rows = await database.query(
    "select data -> 'monitor' as names from events where data ->> 'prober_id' = $1 and type = 'attempts.recorded' order by position",
    [prober],
  );
  return rows.map(({ names }) => names);
};

it('lets the rest of a batch go ahead of a monitor that another replica keeps writing', async () => {
  const log = new EventLog(database, STREAM_KINDS, 1000);
  await Promise.all(
    ['a', 'b'].map((id) => log.execute(createProber, { prober_id: id, network_label: id, by: 'test' })),
  );
  const monitors = ['calm', 'busy', 'quiet'].map((monitor) => ({
    file: null,
    definition: {
      ...{ monitor, interval: 1, window: 600, retries: 99, confirm: 1, recover: 1, blind_after: 900, production: true },
      probes: { a: { prober: 'a' }, b: { prober: 'b' } },
    },
  }));
  await log.execute(applyMonitors, { monitors, remove: [], externalCheckUrl: '', by: 'test' });

  const rival = new Intake(log);
  let number = 0;
  const overtaken = {
    async query(statement) {
      if ((await batchesOf('a')).length === 0) await rival.receive('b', [attempt('busy', 'b', ++number)]);
      return database.query(statement);
    },
  };
  const intake = new Intake(new EventLog(overtaken, STREAM_KINDS, 1000));
  const attempts = ['calm', 'busy', 'busy', 'quiet'].map((monitor) => attempt(monitor, 'a'));
  expect(await intake.receive('a', attempts)).toEqual(['accepted', 'accepted', 'duplicate', 'accepted']);
  expect(await batchesOf('a')).toEqual([['calm', 'quiet'], ['busy']]);
});
