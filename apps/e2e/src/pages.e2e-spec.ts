import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, report, startReceiver, startService, startUp } from '#libs/testing';

const STATE_ERROR = report({ error: { class: 'state', symptom: 'duplicate rows in ledger_out,\n42 staged' } });
let up;
let client;
let pager;
let chat;
let settings;

beforeAll(async () => {
  [up, pager, chat] = await Promise.all([startUp(), startReceiver(), startReceiver()]);
  client = up.client;
  const webhook = ({ url, secret }) => ({ type: 'webhook', url, secret });
  settings = {
    owner_email: 'ops@example.org',
    public_url: 'https://midwatch.example.org',
    channels: { pager: webhook(pager), chat: webhook(chat) },
  };
  await client.save(settings);
});
afterAll(() => Promise.all([up?.stop(), pager?.stop(), chat?.stop()]));

const save = (runbook) => client.save({ ...runbook, alerts: { page: 'pager', log: 'chat', ...runbook.alerts } });
const about = (receiver, runner) =>
  receiver.deliveries.map(({ body }) => body).filter(({ text }) => text.includes(`AGENT ${runner}\n`));
const kinds = (receiver, runner) => about(receiver, runner).map(({ kind }) => kind);
const receives = (receiver, runner, expected) => eventually(() => expect(kinds(receiver, runner)).toEqual(expected));
const incidentsOf = async (runner) => (await client.incidents()).filter(({ subject }) => subject === runner);
const judged = ({ runner, run_id }) =>
  eventually(async () => {
    const [incident] = await incidentsOf(runner);
    expect(incident.run_id).toBe(run_id);
    return incident;
  });

/** A cron whose one slot of the day is some seconds from now. It is saved again if that slot was too near. */
function saveDaily(runbook) {
  return eventually(async () => {
    const slot = new Date(Date.now() + 3000);
    await save({ ...runbook, schedule: `${slot.getUTCSeconds()} ${slot.getUTCMinutes()} ${slot.getUTCHours()} * * *` });
    const { next_slot } = await client.runner(runbook.runner);
    if (Date.parse(next_slot) > slot.getTime()) expect(await client.history(runbook.runner)).toHaveLength(1);
  });
}

it.concurrent('pages once for a state error, signed and in the format for a phone, until it is unfrozen', async () => {
  await save({ runner: 'ledger-sync', entrypoint: `[ -e broken ] || exit 0; ${STATE_ERROR}` });
  const good = await client.finish('ledger-sync');
  writeFileSync(join(client.dir, 'broken'), '');
  const bad = await client.finish('ledger-sync');
  expect(bad).toMatchObject({ status: 'failed', failure_class: 'state' });

  await receives(pager, 'ledger-sync', ['page']);
  expect(about(pager, 'ledger-sync')[0]).toEqual({
    kind: 'page',
    text: expect.any(String),
    incident: { ...(await judged(bad)), subject: 'ledger-sync', class: 'state', status: 'open', paged: true },
  });
  expect(about(pager, 'ledger-sync')[0].text.split('\n')).toEqual([
    'AGENT ledger-sync',
    'CLASS state',
    `RUN   ${bad.run_id} (last good: ${good.ended_at.slice(11, 16)})`,
    'SYMPT duplicate rows in ledger_out, 42 staged',
    `FIRST midwatch logs ${bad.run_id}`,
    `LOG   https://midwatch.example.org/runs/${bad.run_id}`,
    expect.stringMatching(/^ACK {3}https:\/\/midwatch\.example\.org\/ack\/\S+$/),
  ]);

  await up.api('POST', '/api/v1/runners/ledger-sync/unfreeze');
  await receives(pager, 'ledger-sync', ['page', 'resolved']);
  expect(await incidentsOf('ledger-sync')).toMatchObject([{ status: 'resolved' }]);
  expect([pager.refused, about(chat, 'ledger-sync')]).toEqual([[], []]);
});

it.concurrent.each([
  ['unknown', { entrypoint: 'exit 1' }],
  ['unknown', { entrypoint: 'sleep 100', max_runtime_seconds: 1, runner: 'daily-slow' }],
  ['model', { entrypoint: report({ error: { class: 'model', symptom: 'overloaded' } }) }],
])('pages for a scheduled run of class %s whose next slot is far off (%#)', async (failureClass, runbook) => {
  const { runner = `daily-${failureClass}` } = runbook;
  await saveDaily({ runner, ...runbook });
  await receives(pager, runner, ['page']);
  expect(about(pager, runner)[0].incident.class).toBe(failureClass);
  expect(about(chat, runner)).toEqual([]);
});

it.concurrent.each([
  ['nobody is waiting', { runner: 'unhurried', time_bounded: false }],
  ['the next slot is inside page_within', { runner: 'patient', alerts: { page_within: '25h' } }],
])('only logs a failed scheduled run when %s', async (_, runbook) => {
  await saveDaily({ entrypoint: 'exit 1', ...runbook });
  await receives(chat, runbook.runner, ['log']);
  expect(await incidentsOf(runbook.runner)).toMatchObject([{ paged: false }]);
});

it.concurrent('logs the first failure of a frequent runner, and pages once, at the third in a row', async () => {
  await save({ runner: 'frequent', entrypoint: 'exit 1', schedule: '@every 1s' });
  await client.hasRuns('frequent', 4, ({ status }) => status === 'failed');
  const failed = (await client.settle('frequent')).filter(({ status }) => status === 'failed');
  await judged(failed.at(-1));
  await receives(chat, 'frequent', ['log']);
  await receives(pager, 'frequent', ['page']);
  expect(about(chat, 'frequent')[0].incident.run_id).toBe(failed[0].run_id);
  expect(about(pager, 'frequent')[0].incident.run_id).toBe(failed[2].run_id);
  expect(await incidentsOf('frequent')).toHaveLength(1);
});

it.concurrent('counts failures in a row anew after a success', async () => {
  await save({ runner: 'flaky', entrypoint: 'grep -q fine "$MIDWATCH_CONTEXT"', alerts: { stopped_after: 2 } });
  await client.finish('flaky');
  await client.finish('flaky', 'fine');
  expect(await judged(await client.finish('flaky'))).toMatchObject({ paged: false });
  expect(await judged(await client.finish('flaky'))).toMatchObject({ paged: true });
});

it.concurrent.each([
  ['no channel', { runner: 'unrouted' }, 'only the local outbox'],
  ['a channel that is not defined', { runner: 'misrouted', alerts: { page: 'nobody' } }, '"nobody"'],
])("keeps a page in the owner's outbox when its runbook names %s", async (_, runbook, warning) => {
  const { warnings } = await client.save({ entrypoint: STATE_ERROR, ...runbook });
  expect(warnings.join('\n')).toContain(warning);
  await client.start(runbook.runner);
  await eventually(async () => {
    const captured = (await client.outbox()).filter(({ incident }) => incident?.subject === runbook.runner);
    expect(captured).toMatchObject([{ kind: 'page', to: 'ops@example.org' }]);
  });
});

it.concurrent('pages the channel that `owner` names', async () => {
  await client.save({ runner: 'owned', entrypoint: STATE_ERROR, owner: 'pager' });
  await client.start('owned');
  await receives(pager, 'owned', ['page']);
});

const silence = (runner, seconds) => up.api('POST', `/api/v1/runners/${runner}/silence`, { seconds });
const why = async (id) => (await up.api('GET', `/api/v1/incidents/${id}/why`)).body;

it.concurrent('holds a page during a silence, and says why', async () => {
  await save({ runner: 'hushed', entrypoint: 'true', prompt_version: 'v1' });
  await client.finish('hushed');
  await save({ runner: 'hushed', entrypoint: STATE_ERROR, prompt_version: 'v2' });
  const { body } = await silence('Hushed', 7200);
  const { run_id } = await client.finish('hushed');
  await eventually(async () =>
    expect(await why('hushed.state.1')).toMatchObject({
      incident: { paged: false },
      held_by: `a silence, until ${body.until}`,
      answers: { loop_stopped: true, someone_waiting: true, recovers_by_itself: false },
      evidence: [{ run_id }],
      prompt_change: { from: 'v1', to: 'v2' },
      notices: [],
    }),
  );
  expect((await silence('hushed', 0)).body).toEqual({ runner: 'hushed', until: null });
  await receives(pager, 'hushed', ['page']);
  await eventually(async () =>
    expect((await why('hushed.state.1')).notices).toMatchObject([
      { kind: 'page', channel: 'pager', outcome: 'accepted' },
    ]),
  );
  expect([(await silence('nobody', 1)).status, (await why('nobody.state.1')).status]).toEqual([404, 404]);
});

it.concurrent('starts a runbook entry with a page, and points the next page to it once it is complete', async () => {
  await save({ runner: 'taught', entrypoint: 'exit 1', alerts: { stopped_after: 1 } });
  const { run_id } = await client.finish('taught');
  await receives(pager, 'taught', ['page']);
  const entries = (await up.api('GET', '/api/v1/entries')).body.items;
  expect(entries).toContainEqual(expect.objectContaining({ check: `midwatch logs ${run_id}`, fix: null }));
  const write = (entry) => up.api('POST', '/api/v1/incidents/taught.unknown.1/entry', entry);
  expect((await write({})).status).toBe(400);
  await write({ fix: 'free the disk' });
  expect((await write({ prevention: 'rotate logs' })).body).toMatchObject({
    fix: 'free the disk',
    prevention: 'rotate logs',
  });

  await client.resolve('taught.unknown.1');
  await receives(pager, 'taught', ['page', 'resolved']);
  await client.finish('taught');
  await receives(pager, 'taught', ['page', 'resolved', 'page']);
  expect(about(pager, 'taught')[2].text).toContain('/incidents/taught.unknown.1 fixed by: free the disk\n');
});

it.concurrent('warns of a channel that refused a page, until a test of it passes', async () => {
  const revoked = await startService('slack');
  const warnings = async () => (await up.api('GET', '/api/v1/status')).body.warnings.join('\n');
  try {
    revoked.answer = (response) => response.writeHead(404).end('no_service');
    await client.save({ ...settings, channels: { ...settings.channels, '#revoked': revoked.channel } });
    await save({ runner: 'unheard', builtin: 'noop', alerts: { page: '#revoked' } });
    await client.kill('unheard');
    const warning = /#revoked .*no_service.*only the local outbox.*channels test '#revoked'/;
    await eventually(async () => expect(await warnings()).toMatch(warning));
    expect((await client.save({ runner: 'bystander', builtin: 'noop' })).warnings.join('\n')).toMatch(warning);
    revoked.answer = undefined;
    expect(await client.testChannel('#revoked')).toMatchObject({ outcome: 'accepted' });
    expect(await warnings()).not.toContain('#revoked');
  } finally {
    await revoked.stop();
  }
});

it.concurrent('does not let a stopped runner, or a review that nobody gets, look fine', async () => {
  await save({ runner: 'halted', entrypoint: 'true' });
  await client.kill('halted');
  const { run_id } = await client.finish('halted');
  const [logs, check, digest] = await Promise.all([
    up.cli('logs', run_id),
    up.cli('check', 'halted'),
    up.cli('digest', '--send'),
  ]);
  expect(logs).toMatchObject({ code: 0, stdout: '', stderr: expect.stringMatching(/no output.*refused.*killed/) });
  expect(check).toMatchObject({ code: 0, stdout: expect.stringContaining('but it is killed') });
  expect(digest.stderr).toContain('only `midwatch outbox`');
});
