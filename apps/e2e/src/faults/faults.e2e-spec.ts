import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, feedMatchesLog, natsServerProgram, startUp, tempFolder } from '#libs/testing';
import { GUARANTEES, check } from './checker';
import { launchSeed } from './launch';
import { FAULT_KINDS } from './plan';
import { onSmallDisk } from './small-disk';

let running;
const shortSeed = () => (running ??= launchSeed({ seed: 3, faults: FAULT_KINDS.length }, tempFolder()));

it.concurrent('keeps every guarantee through one fault of each kind', async () => {
  const { evidence, leftOut } = await shortSeed();
  if (leftOut.length > 0) console.warn(`Left out: ${leftOut}. This system allows no private tmpfs.`);
  expect([...evidence.faults.map(({ kind }) => kind), ...leftOut].sort()).toEqual(FAULT_KINDS.toSorted());
  expect(check(evidence)).toEqual([]);
});

const quoted = (word) => `'${word}'`;
const smallDisk = onSmallDisk(tempFolder(), 256 * 1024);

// It is here because it mostly waits, and can do so beside the seed.
(smallDisk ? it.concurrent : it.skip)('up restarts a broker that a full disk left silent', async () => {
  const dir = tempFolder();
  const server = quoted(await natsServerProgram());
  // Only the first broker has its store on a small disk, so the next finds room.
  const confined = smallDisk.with(-1, 'nats').map(quoted).join(' ');
  const script = `#!/bin/sh
    [ "$1" = --config ] && mkdir '${dir}/used' 2> /dev/null && exec ${confined} ${server} "$@"
    exec ${server} "$@"`;
  writeFileSync(join(dir, 'nats-server'), script, { mode: 0o755 });
  const up = await startUp({ env: { MIDWATCH_NATS_SERVER: join(dir, 'nats-server') } });
  try {
    await up.client.save({ runner: 'job', builtin: 'noop' });
    await up.client.finish('job');
    const { nats } = up.pids();
    await up.client.trigger(Array(3).fill({ runner_id: 'job', input: 'x'.repeat(200_000) }));
    await eventually(() => expect(up.pids().nats ?? nats).not.toBe(nats), { timeoutMs: 150_000 });
    expect(await up.client.finish('job')).toMatchObject({ status: 'succeeded' });
    await feedMatchesLog(up.natsUrl, up.client);
  } finally {
    await up.stop();
  }
});

const matches = (wanted) => (item) => Object.entries(wanted).every(([key, value]) => item[key] === value);
const event = ({ log }, type, data = {}) => log.find((one) => one.type === type && matches(data)(one.data));
const remove = (list, item) => list.splice(list.indexOf(item), 1);
const drop = (e, type, data) => remove(e.log, event(e, type, data));
const repeat = (e, type, data) => e.log.push(event(e, type, data));
const notice = (e, kind, cause) =>
  e.notices.find(({ body }) => body.kind === kind && (!cause || body.incident.class === cause));
const forget = (e, { id }) => (e.notices = e.notices.filter((other) => other.id !== id));
const tick = (e) => ({ run_id: event(e, 'runner.completed', { runner: 'tick', status: 'succeeded' }).data.run_id });

function spendMore(e, runner, calls) {
  const settled = event(e, 'budget.settled');
  for (let call = 0; call < calls; call++) {
    e.log.push({ ...settled, data: { ...settled.data, runner, run_id: `run_${call}`, cost_usd: 0.1 } });
  }
}

function interleave(e, runner, other) {
  const began = e.journal.find(matches({ runner, step: 'began' }));
  e.journal.push({ ...began, ...other }, { ...began, step: 'working' });
}

const BREAKS = [
  ['triggers', 'an answered run is lost', /logged 0 times/, (e) => drop(e, 'run.queued', { runner: 'quick' })],
  [
    'triggers',
    'a repeat gets another run',
    /different runs/,
    (e) => e.triggers[0].run_ids.push(e.triggers[1].run_ids[0]),
  ],
  ['triggers', 'a run answers no trigger', /answer to no trigger/, (e) => e.triggers.pop()],
  ['triggers', 'a read misses a write', /could not be read/, (e) => e.unknownRuns.push('run_1')],
  ['triggers', 'an event is logged twice', /published, and is logged 2/, (e) => repeat(e, 'order.placed')],
  ['triggers', 'an event starts two runs', /2 runs of listener/, (e) => repeat(e, 'run.queued', { trigger: 'event' })],
  ['triggers', 'a chain breaks', /0 runs of (heir|mourner)/, (e) => drop(e, 'run.queued', { trigger: 'chain' })],
  ['triggers', 'a run has no cause', /nothing called for/, (e) => drop(e, 'order.placed')],
  [
    'triggers',
    'an answered ping is lost',
    /has 0 runs/,
    (e) => remove(e.pingBodies, e.pings.find((p) => p.answered).key),
  ],
  ['triggers', 'a ping makes two runs', /has 2 runs/, (e) => e.pingBodies.push(e.pingBodies.find(Boolean))],
  ['slots', 'a slot is passed over', /has 0 records/, (e) => drop(e, 'run.queued', tick(e))],
  ['slots', 'a slot runs twice', /has 2 records/, (e) => repeat(e, 'run.queued', tick(e))],
  ['slots', 'a paused slot runs', /during a pause/, (e) => (event(e, 'run.queued', tick(e)).data.slot = '2100-01-01')],
  ['slots', 'a schedule stays dead', /no slot after/, (e) => (e.healedAt = e.log.at(-1).time)],
  ['endings', 'a run never ends', /has not ended/, (e) => drop(e, 'runner.completed')],
  ['endings', 'a run ends twice', /ended 2 times/, (e) => repeat(e, 'runner.completed')],
  ['endings', 'the API shows another status', /running in the API/, (e) => (e.runs[0].status = 'running')],
  ['attempts', 'two attempts overlap', /still at work/, (e) => interleave(e, 'long', { attempt: 9 })],
  ['attempts', 'two runs in line overlap', /still at work/, (e) => interleave(e, 'line', { run_id: 'run_1' })],
  ['attempts', 'an attempt runs twice', /ran 2 times/, (e) => e.journal.push(e.journal[0])],
  ['attempts', 'a job runs unlogged', /logged 0 times/, (e) => drop(e, 'run.started', tick(e))],
  [
    'attempts',
    'a run is repeated unasked',
    /run again/,
    (e) => (event(e, 'runner.completed', tick(e)).data.attempt = 2),
  ],
  [
    'attempts',
    'a success did not finish',
    /did not finish/,
    (e) => remove(e.journal, e.journal.find(matches({ ...tick(e), step: 'finished' }))),
  ],
  ['outputs', 'a webhook is written twice', /applied 2 times/, (e) => e.writes.push(e.writes[0])],
  ['outputs', 'a work item is made twice', /applied 2 times/, (e) => repeat(e, 'work_item.created')],
  ['outputs', 'an output is not applied', /accepted, and not applied/, (e) => drop(e, 'work_item.created')],
  [
    'outputs',
    'a success loses its outputs',
    /not logged/,
    (e) => (e.log = e.log.filter(({ type }) => type !== 'output.staged')),
  ],
  [
    'outputs',
    'a held output is applied',
    /applied, and not accepted/,
    (e) => (event(e, 'output.staged', { status: 'applying', target: 'work_item' }).data.status = 'held'),
  ],
  ['outputs', 'a write has no intent', /no intent/, (e) => e.writes.push({ id: 'out_1', body: { key: 'new' } })],
  ['budgets', 'a call is billed and not counted', /was billed/, (e) => e.bills.push({ run_id: 'run_1', usd: 0.01 })],
  ['budgets', "a run's budget is passed", /of \$0.45/, (e) => (event(e, 'budget.settled').data.cost_usd = 0.46)],
  ['budgets', "a runner's day is passed", /spender on .* of \$1.5/, (e) => spendMore(e, 'spender', 16)],
  ['budgets', "the installation's day is passed", /installation on/, (e) => spendMore(e, 'big-spender', 1000)],
  ['budgets', 'a reservation is left', /settled 0 times/, (e) => drop(e, 'budget.settled')],
  ['budgets', 'a reservation is still counted', /still reserved/, (e) => (e.spend.month.reserved_usd = 0.1)],
  [
    'pages',
    'a state error does not page',
    /state was due one page, and got 0/,
    (e) => forget(e, notice(e, 'page', 'state')),
  ],
  [
    'pages',
    'an outage does not page',
    /monitor was due one page, and got 0/,
    (e) => forget(e, notice(e, 'page', 'monitor')),
  ],
  ['pages', 'a healthy target pages', /paged for nothing/, (e) => e.downed.pop()],
  ['pages', 'one cause pages twice', /more than one id/, (e) => e.notices.push({ ...notice(e, 'page'), id: 'ntc_1' })],
  [
    'pages',
    'an accepted page is repeated',
    /the page .* arrived \d times/,
    (e) => e.notices.push(...Array(4).fill(notice(e, 'page'))),
  ],
  ['pages', 'a log notice is repeated', /the log .* arrived 2 times/, (e) => e.notices.push(notice(e, 'log'))],
  ['pages', 'a notice is stuck', /still on its way/, (e) => drop(e, 'notice.settled', { outcome: 'accepted' })],
  ['feed', 'the log has a gap', /in place of 6/, (e) => e.log.splice(5, 1)],
  ['feed', 'the broker lacks the tail', /stream has nothing/, (e) => e.feed.pop()],
  ['feed', 'the broker swaps two events', /position 6, the broker/, (e) => e.feed.splice(5, 2, e.feed[6], e.feed[5])],
  ['feed', 'a reader gets an event twice', /position 7, the HTTP feed/, (e) => e.followed.splice(5, 0, e.followed[5])],
  ['feed', 'a reader saw what the log lost', /HTTP feed has \d+ events/, (e) => e.log.pop()],
  ['replay', 'a live row is wrong', /differs in 1 rows/, (e) => (e.replay[0].differences = 1)],
  ['replay', 'nothing is compared', /no snapshot/, (e) => (e.replay = [])],
  ['survival', 'a service dies by itself', /exit code 1/, (e) => e.deaths.push('executor ended with exit code 1')],
  [
    'survival',
    'an outage makes a dead letter',
    /dead letter/,
    (e) => e.log.push({ type: 'dead_letter.recorded', data: { kind: 'message' } }),
  ],
];

describe("the checker, given that run's evidence with one thing broken", () => {
  it.each(BREAKS)('%s: sees that %s', async (guarantee, _, detail, spoil) => {
    const spoilt = JSON.parse(JSON.stringify((await shortSeed()).evidence));
    spoil(spoilt);
    expect(check(spoilt)).toContainEqual({ guarantee, detail: expect.stringMatching(detail) });
  });

  it('is tried on each guarantee', () => {
    expect([...new Set(BREAKS.map(([guarantee]) => guarantee))]).toEqual(GUARANTEES);
  });
});
