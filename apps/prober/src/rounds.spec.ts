import { createServer } from 'node:http';
import { SYSTEM_NETWORK } from '#libs/probes';
import { eventually } from '#libs/testing';
import { listen } from '../../../libs/probes/test/targets';
import { Rounds } from './rounds';

async function setUp(answer, concurrency = 100) {
  const target = await listen(createServer((request, response) => answer(request.url, response)));
  const attempts = [];
  const vantage = { network: SYSTEM_NETWORK, allowPrivate: true, credentials: new Map() };
  // The clock stands still, so each assignment has one slot.
  const rounds = new Rounds(
    { concurrency, vantage },
    { now: () => 0 },
    { add: (one) => attempts.push(one) },
    { count() {} },
  );
  const assignment = (monitor, canary) => ({
    ...{ monitor, revision: 1, probe: 'home', first_slot_at: new Date(0).toISOString(), max_attempts: 3 },
    ...{ interval_ms: 1000, window_ms: 90_000, timeout_ms: 60_000, canary_url: canary && target.origin + canary },
    check: { http: { url: `${target.origin}/${monitor}` } },
  });
  const when = (count) => eventually(() => expect(attempts).toHaveLength(count));
  return { rounds, attempts, assignment, when };
}

it('retries until a pass, and fetches the canary for each failure', async () => {
  const statuses = { '/flaky': [500, 200], '/dead': [500, 500, 500], '/up': [200], '/cut': [200, 404, 200] };
  const { rounds, attempts, assignment, when } = await setUp((path, response) =>
    response.writeHead(statuses[path].shift()).end(),
  );
  rounds.assign([assignment('flaky', '/up'), assignment('dead', '/cut')]);
  await when(5);
  expect(attempts.map((one) => `${one.monitor} ${one.number} ${one.passed} ${one.canary_passed}`).sort()).toEqual([
    'dead 1 false true',
    'dead 2 false false',
    'dead 3 false true',
    'flaky 1 false true',
    'flaky 2 true undefined',
  ]);
});

it('has no more checks under way than its concurrency', async () => {
  let [open, most] = [0, 0];
  const { rounds, assignment, when } = await setUp((_, response) => {
    most = Math.max(most, ++open);
    setTimeout(() => (open--, response.end()), 5);
  }, 3);
  rounds.assign(Array.from({ length: 40 }, (_, index) => assignment(`m${index}`)));
  await when(40);
  expect(most).toBeLessThanOrEqual(3);
});

it('makes a manual check once, though polls repeat it', async () => {
  const { rounds, attempts, assignment, when } = await setUp((_, response) => response.end());
  const manual = (check_id) => ({ check_id, monitor: 'a', probe: 'home' });
  rounds.assign([{ ...assignment('a'), first_slot_at: new Date(1).toISOString() }]);
  rounds.checkNow([manual('one')]);
  await when(1);
  rounds.checkNow([manual('one'), manual('two')]);
  await eventually(() => expect(attempts.map(({ check_id }) => check_id)).toEqual(['one', 'two']));
  rounds.assign([]);
});
