import { LIMITS } from '#libs/contracts';
import { Database } from '#libs/event-log';
import { eventually, startPostgres } from '#libs/testing';
import { Backpressure } from './backpressure';

let postgres;
let database;
let looks;
let backpressure;

beforeAll(async () => {
  postgres = await startPostgres();
  database = new Database(postgres.url);
});
afterAll(async () => {
  await database?.close();
  await postgres?.stop();
});
afterEach(() => jest.restoreAllMocks());

/** The log is empty, so a cursor below zero is behind it. */
const fallBehind = (events) =>
  database.query("insert into cursors values ('alerter', $1) on conflict (service) do update set position = $1", [
    -events,
  ]);
const losePatience = () => jest.spyOn(Date, 'now').mockReturnValue(Date.now() + 60_000);

/** Gives a full batch that has been kept waiting. */
async function heldBatch() {
  await fallBehind(LIMITS.eventsBehind + 2);
  looks = 0;
  backpressure = new Backpressure({ query: (text) => database.query(text).finally(() => looks++) });
  const outcome = backpressure.admit(1000).then(
    () => 'admitted',
    (error) => error.message,
  );
  await eventually(() => expect(looks).toBeGreaterThan(2));
  return { outcome };
}

it('holds a batch until the alerter has caught up', async () => {
  const { outcome } = await heldBatch();
  await fallBehind(LIMITS.eventsBehind);
  expect(await outcome).toBe('admitted');
});

it('refuses it in the end, if the alerter moves but stays behind', async () => {
  const { outcome } = await heldBatch();
  await fallBehind(LIMITS.eventsBehind + 1);
  const before = looks;
  await eventually(() => expect(looks).toBeGreaterThan(before + 1));
  losePatience();
  expect(await outcome).toContain('The alerter is over 20000 events behind');
});

it('waits only once for an alerter that has stopped', async () => {
  const { outcome } = await heldBatch();
  losePatience();
  expect(await outcome).toBe('admitted');
  const before = looks;
  await backpressure.admit(1000);
  expect(looks).toBe(before + 1);
});
