import { createHash } from 'node:crypto';
import { readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { DEAD_STREAM, EVENTS_STREAM, WORK_STREAM } from '#libs/contracts';
import {
  HOLD,
  SigningProber,
  eventually,
  feedMatchesLog,
  report,
  sql,
  startReceiver,
  startUp,
  streamMessages,
  tempFolder,
} from '#libs/testing';

const SECRET = 'hunter2-"quoted"-7f3a91';
const CANARY = '/canary-5c1d';
const RUNNERS = [
  'payroll-x',
  'ledger',
  'listener',
  'broken',
  'picky',
  'held',
  'nightly',
  'ticker',
  'counted',
  'careless',
];
const folder = tempFolder();
const file = join(folder, 'history.jsonl.gz');

let source;
let target;
let receiver;
let remote;
let token;
let heldRuns;
/** What the source showed just before its export. */
let shown;

const list = async (up, path) => (await up.api('GET', `/api/v1${path}`)).body.items;
const head = async (up) => Number((await sql(up.databaseUrl, 'select max(position) from events'))[0].max);
const spent = async (up) => (await up.api('GET', '/api/v1/spend')).body.today.spent_usd;
const linesOf = (path) => gunzipSync(readFileSync(path)).toString().trimEnd().split('\n');
const output = (key) => ({ output: { target: 'work_item', title: 'Fix it', body: 'Paid twice.', key } });

beforeAll(async () => {
  [receiver, source, target] = await Promise.all([startReceiver(), startUp(), startUp()]);
  await Promise.all([populate(source), target.client.save({ runner: 'resident', builtin: 'noop' })]);
  await target.client.finish('resident');
});
afterAll(() => Promise.all([source?.stop(), target?.stop(), receiver?.stop()]));

/** Gives it one of everything, with as much as possible left unfinished. */
async function populate({ client, url, api }) {
  remote = await SigningProber.create(source, 'cloud');
  token = (await client.createToken({ role: 'read' })).token;
  const channels = { audit: { type: 'webhook', url: receiver.url, secret: receiver.secret } };
  const probes = { far: { prober: remote.id } };
  await client.save(
    { external_check_url: url + CANARY, channels },
    {
      runner: 'payroll-x',
      entrypoint: `echo salaries; ${report({ usage: { usd: 0.25 } }, output('a'), { dead_letter: { item: 1, reason: 'no' } })}`,
      outputs: [{ target: 'work_item' }],
      chain: { on_complete: ['ledger'] },
    },
    { runner: 'ledger', entrypoint: `echo "after payroll-"x; ${report({ produced: 3 })}`, depends_on: ['payroll-x'] },
    { runner: 'listener', builtin: 'noop', on: [{ event: 'invoice.paid' }] },
    {
      runner: 'broken',
      entrypoint: report({ error: { class: 'state', symptom: 'drift' } }),
      alerts: { page: 'audit' },
    },
    { runner: 'picky', entrypoint: 'exit 1', retries: 3 },
    { runner: 'held', entrypoint: HOLD },
    { runner: 'nightly', external: true, period: '1d', grace: '1h' },
    { runner: 'ticker', builtin: 'noop', schedule: '* * * * * *' },
    {
      runner: 'counted',
      builtin: 'noop',
      health: { every: '1s', productivity: { command: 'echo >> counts; echo 0', window: '1s', min: 1 } },
    },
    { monitor: 'site', http: { url: `${url}/health` }, interval: '1s' },
    { monitor: 'gone', http: { url: `${url}/nothing` }, interval: '1s', production: false, confirm: 1, retries: 0 },
    { monitor: 'far-a', http: { url: `${url}/health` }, interval: '1h', probes },
    { monitor: 'far-b', http: { url: `${url}/health` }, interval: '1h', probes },
  );
  const { ping_url, ping_slug_url } = await client.runner('nightly');
  await fetch(`${ping_url}/start`);
  await api('POST', '/api/v1/events', { type: 'invoice.paid' });
  heldRuns = [await client.start('held'), await client.start('held'), await client.start('held')];
  await Promise.all([
    client.finish('payroll-x'),
    client.finish('broken'),
    client.start('picky'),
    client.finish('listener', { careless: SECRET }),
    client.held(heldRuns[0]),
    client.hasRuns('ticker', 2),
  ]);
  await api('PUT', '/api/v1/secrets/LEDGER_TOKEN', { value: SECRET });
  const pasted = [token, source.token, remote.key, ping_url, ping_slug_url].join(' ');
  await client.save({ runner: 'careless', entrypoint: `echo ${pasted}` });
  await client.finish('careless');
  await client.hasRuns('ledger', 1, (run) => run.ended_at !== null);
  await client.hasRuns('listener', 2, (run) => run.ended_at !== null);
  await eventually(async () => {
    const subjects = (await list(source, '/incidents')).map(({ subject }) => subject);
    expect(subjects).toEqual(expect.arrayContaining(['broken', 'gone', 'counted']));
    expect(receiver.deliveries).not.toEqual([]);
  });
}

async function history(up) {
  const runs = await up.client.runs({ limit: 10_000 });
  return {
    runs: runs.filter(({ runner }) => runner !== 'resident').map(({ event_position, ...run }) => run),
    incidents: (await list(up, '/incidents')).map(({ incident_id, symptom, opened_at }) => [
      incident_id,
      symptom,
      opened_at,
    ]),
    outputs: await list(up, '/outputs'),
    revisions: await list(up, '/runners/ledger/revisions'),
  };
}

async function expectReplayAgrees(up) {
  const { code, json } = await up.cli('replay', '--verify', '--json');
  expect([code, json.rebuilt.filter(({ differences }) => differences > 0)]).toEqual([0, []]);
}

/** An archive with these lines before its end, and a checksum that is right for them. */
function sealed(name, lines) {
  const text = `${lines.join('\n')}\n`;
  const end = { kind: 'end', records: lines.length - 1, sha256: createHash('sha256').update(text).digest('hex') };
  return written(name, gzipSync(`${text}${JSON.stringify(end)}\n`));
}

function written(name, bytes) {
  writeFileSync(join(folder, name), bytes);
  return join(folder, name);
}

describe('export', () => {
  it('writes a private file, whose end has its checksum', async () => {
    shown = await history(source);
    const { code, json, stderr } = await source.cli('export', file, '--json');
    expect([code, stderr]).toEqual([0, '']);
    const lines = linesOf(file);
    const sha256 = createHash('sha256')
      .update(`${lines.slice(0, -1).join('\n')}\n`)
      .digest('hex');
    expect(json).toEqual({ file, bytes: statSync(file).size, records: lines.length - 2, sha256 });
    expect(JSON.parse(lines[0])).toMatchObject({ format: 'midwatch-archive', version: 1 });
    expect([statSync(file).mode & 0o777, readdirSync(folder)]).toEqual([0o600, ['history.jsonl.gz']]);
  });

  it('holds no secret, token, key, enrolment or external check URL, though someone pasted some in', async () => {
    const { ping_url, ping_slug_url } = await source.client.runner('nightly');
    const text = linesOf(file).join('\n');
    const secrets = ['hunter2', token, source.token, remote.key, receiver.secret, receiver.url, CANARY];
    const keys = [ping_url.split('/').at(-1), ping_slug_url.split('/').at(-2), new URL(source.databaseUrl).password];
    const types = ['token.created', 'prober.created', 'prober.enrolled', 'secret.saved', 'external_check_url'];
    expect([...secrets, ...keys, ...types].filter((one) => text.includes(one))).toEqual([]);
    expect(text).toContain('"careless":"***"');
  });

  it('names a file that it cannot write', async () => {
    const { code, stderr } = await source.cli('export', join(folder, 'missing', 'a.gz'));
    expect([code, stderr]).toEqual([1, expect.stringContaining('Cannot write')]);
  });
});

describe('import', () => {
  // From here on, only the target could run that command or send a notice.
  beforeAll(async () => {
    for (const name of ['counted', 'broken'])
      expect((await source.api('DELETE', `/api/v1/runners/${name}?overwrite=true`)).status).toBe(200);
  });

  const edited = (from, to) =>
    linesOf(file)
      .slice(0, -1)
      .map((line) => line.replace(from, to));

  it.each([
    ['a cut archive', () => written('cut', readFileSync(file).subarray(0, -200)), 'cut short'],
    [
      'an altered one',
      () => written('altered', gzipSync(`${edited('drift', 'draft').join('\n')}\n${linesOf(file).at(-1)}\n`)),
      'checksum',
    ],
    [
      'a malformed event under a right checksum',
      () => sealed('shape', edited('"definition":', '"other":')),
      "property 'definition'",
    ],
    [
      'a time that is none',
      () => sealed('time', edited(/"next_slot":"[^"]+"/, '"next_slot":"soon"')),
      'makes no sense',
    ],
    [
      'a forged enrolment',
      () => sealed('forged', edited('"type":"settings.saved"', '"type":"prober.enrolled"')),
      'no archive may hold',
    ],
    [
      'a long file that is no archive',
      () => written('junk', Buffer.alloc(30_000_000, 'junk')),
      'not a Midwatch archive',
    ],
  ])('changes nothing for %s', async (_, make, fault) => {
    const before = await head(target);
    const { code, stderr } = await target.cli('import', make());
    expect([code, stderr]).toEqual([65, expect.stringContaining(fault)]);
    expect([await head(target), await sql(target.databaseUrl, 'select from run_output')]).toEqual([before, []]);
  });

  it('refuses names that the installation has', async () => {
    const { code, stderr } = await source.cli('import', file);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/already: broken, careless, counted.*midwatch erase/)]);
  });

  let imported;
  let sent;

  it('shows the same history, once however often it is given', async () => {
    await target.client.save({
      runner: 'eager',
      builtin: 'noop',
      on: [{ event: 'runner.completed', filter: { runner: RUNNERS } }, { event: 'invoice.paid' }],
    });
    const both = await Promise.all([target.cli('import', file, '--json'), target.cli('import', file, '--json')]);
    expect(both.map(({ stderr }) => stderr)).toEqual(['', '']);
    expect(both.map(({ json }) => json.repeated).sort()).toEqual([false, true]);
    expect(both[0].json).toMatchObject({ runners: RUNNERS.length, monitors: 4 });
    imported = (await target.client.log({ type: 'archive.imported' }))[0];

    const { runs, incidents, ...rest } = await history(target);
    expect(runs).toEqual(expect.arrayContaining(shown.runs.filter(({ ended_at }) => ended_at !== null)));
    expect(incidents).toEqual(expect.arrayContaining(shown.incidents));
    expect(rest).toEqual({ outputs: shown.outputs, revisions: shown.revisions });
    const paid = runs.find(({ runner }) => runner === 'payroll-x');
    expect(await target.client.printed(paid.run_id)).toBe('salaries\n');
    const slots = (await target.api('GET', '/api/v1/monitors/site/slots')).body.slots;
    expect(slots.map(({ verdict }) => verdict)).toContain('passing');
  });

  it('keeps each run with the event that started it, at its new position', async () => {
    const run = (await target.client.history('listener')).find(({ trigger }) => trigger === 'event');
    const { body } = await target.api('GET', `/api/v1/queue/${run.event_position}`);
    expect(body).toMatchObject({ type: 'invoice.paid', status: 'done', runs: [{ run_id: run.run_id }] });
  });

  it("pauses and ends all of it, and leaves the installation's settings and spend alone", async () => {
    const states = (await list(target, '/runners')).filter(({ name }) => RUNNERS.includes(name));
    expect(states.filter(({ state }) => state !== 'paused').map(({ name, state }) => [name, state])).toEqual([
      ['broken', 'frozen'],
    ]);
    expect((await list(target, '/monitors')).map(({ paused }) => paused)).toEqual([true, true, true, true]);
    expect((await target.client.history('held')).map(({ status }) => status)).toEqual([
      'lost',
      'cancelled',
      'cancelled',
    ]);
    expect((await target.client.runs()).filter(({ ended_at }) => ended_at === null)).toEqual([]);
    expect(await list(target, '/incidents?status=open,acknowledged')).toEqual([]);
    expect(await sql(target.databaseUrl, 'select name from streams where due_at is not null')).toEqual([]);
    expect([await list(target, '/channels'), await spent(target), await spent(source)]).toMatchObject([
      [{ name: 'owner_email' }],
      0,
      0.25,
    ]);
    await expectReplayAgrees(target);
  });

  it('travels under midwatch.imported, and triggers nothing, also after replays and a restart', async () => {
    const counts = source.client.lines('counts').length;
    await target.client.save({ channels: { audit: { type: 'webhook', url: receiver.url, secret: receiver.secret } } });
    sent = receiver.deliveries.length;
    expect((await target.cli('replay')).code).toBe(0);
    expect((await target.cli('replay', '--stream')).code).toBe(0);
    // Every service meets the imported events again, as if it had been down.
    await sql(
      target.databaseUrl,
      "update cursors set position = 0 where service <> 'projector'; update matcher_cursor set position = 0",
    );
    await target.stop();
    target = await startUp({ data: target.data });

    // The checker and the matcher have both been through all of it once this is answered.
    await target.api('POST', '/api/v1/runners/resident/check');
    await target.api('POST', '/api/v1/events', { type: 'invoice.paid' });
    await target.client.hasRuns('eager', 1, (run) => run.ended_at !== null);
    await target.client.pause('eager');
    await feedMatchesLog(target.natsUrl, target.client);

    const log = await target.client.log();
    const later = log.filter(({ position, type }) => position > imported.position && type !== 'trigger.changed');
    expect(later.filter(({ subject }) => !['midwatch', 'resident', 'eager', 'external'].includes(subject))).toEqual([]);
    const alerts = later.filter(({ type }) => /^(notice|incident|dead_letter)/.test(type));
    expect(alerts.filter(({ data }) => !data.text?.includes('Midwatch itself was down'))).toEqual([]);
    const causes = (await target.client.history('eager')).map(({ event_position }) => event_position);
    expect(Math.min(...causes)).toBeGreaterThan(imported.position);
    expect([receiver.deliveries.length, source.client.lines('counts').length]).toEqual([sent, counts]);

    const subjects = (await streamMessages(target.natsUrl, EVENTS_STREAM)).map(({ subject }) => subject);
    expect(subjects.filter((subject) => subject.startsWith('midwatch.imported.'))).toHaveLength(imported.data.events);
    expect(subjects).toContain('midwatch.imported.runner.completed.ledger');
    expect(subjects).not.toContain('midwatch.events.runner.completed.ledger');
  });

  it("resumes a runner with its triggers, and a monitor only on this installation's probers", async () => {
    await target.client.resume('listener');
    await target.api('POST', '/api/v1/events', { type: 'invoice.paid' });
    await target.client.hasRuns('listener', 3, (run) => run.status === 'succeeded');

    const refused = await target.cli('resume', 'far-a');
    expect([refused.code > 0, refused.stderr]).toEqual([
      true,
      expect.stringContaining(`${remote.id}, which does not exist`),
    ]);
    const own = await SigningProber.create(target, 'cloud');
    const definition = {
      http: { url: `${target.url}/health` },
      production: false,
      probes: { far: { prober: own.id } },
    };
    await target.client.save({ monitor: 'far-a', ...definition });
    expect((await own.poll()).assignments).toEqual([]);
    expect((await target.cli('resume', 'far-a')).code).toBe(0);
    expect((await own.poll()).assignments).toMatchObject([{ monitor: 'far-a' }]);
  });
});

describe('erase', () => {
  /** Each row of each table, and each message of each stream, that has the name. */
  async function search(up, name) {
    const tables = await sql(
      up.databaseUrl,
      "select schemaname || '.' || tablename as name from pg_tables where schemaname in ('public', 'read_models')",
    );
    const selects = tables.map(
      (table) => `select '${table.name}' as place, t::text from ${table.name} t where strpos(t::text, $1) > 0`,
    );
    const rows = await sql(up.databaseUrl, selects.join(' union all '), [name]);
    const streams = await Promise.all(
      [EVENTS_STREAM, WORK_STREAM, DEAD_STREAM].map((one) => streamMessages(up.natsUrl, one)),
    );
    const messages = streams.flat().map(({ subject, text }) => `${subject} ${text}`);
    return [...rows.map(({ place, t }) => `${place} ${t}`), ...messages.filter((text) => text.includes(name))];
  }

  async function expectErased(up, name) {
    const { code, stderr, json } = await up.cli('erase', name, '--yes', '--json');
    expect([code, stderr, json]).toMatchObject([0, '', { name, mentions: 0, streams_cleared: true }]);
    expect(await search(up, name)).toEqual([
      expect.stringMatching(/^public\.events .*erasure\.recorded/),
      expect.stringMatching(/^midwatch\.events\.erasure\.recorded\.midwatch /),
    ]);
    await expectReplayAgrees(up);
    return json;
  }

  it('asks for --yes, and for a name that has a history', async () => {
    expect(await source.cli('erase', 'ledger')).toMatchObject({ code: 64, stderr: expect.stringContaining('--yes') });
    expect(await source.cli('erase', 'nobody', '--yes')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('"nobody"'),
    });
    expect((await source.api('POST', '/api/v1/erasures', { name: 'midwatch' })).status).toBe(400);
  });

  it('leaves only its record of a runner, and keeps positions, spend and the history of others', async () => {
    await source.client.save({ runner: 'caller', builtin: 'noop', chain: { on_complete: ['payroll-x', 'listener'] } });
    await source.client.finish('caller', { about: 'payroll-x' });
    await source.client.hasRuns('ledger', 2, (run) => run.ended_at !== null);
    await source.api('POST', '/api/v1/digest', { send: true });
    const places = (through) =>
      sql(source.databaseUrl, 'select position, time from events where position <= $1 order by 1', [through]);
    const before = { places: await places(await head(source)), ledger: await source.client.history('ledger') };

    await expectErased(source, 'payroll-x');
    expect(await places(before.places.length)).toEqual(before.places);
    expect([await spent(source), await source.client.history('ledger')]).toEqual([0.5, before.ledger]);
    expect(await source.client.printed(before.ledger[0].run_id)).toBe('after *********\n');
    expect(await sql(source.databaseUrl, "select from run_output where text like '%salaries%'")).toEqual([]);
    expect((await source.client.runner('caller')).definition.chain).toEqual({ on_complete: ['listener'] });
  });

  it('lets the name be used again, with generations that no cached snapshot has', async () => {
    await source.client.save({ runner: 'payroll-x', entrypoint: 'echo anew' });
    const run = await source.client.finish('payroll-x');
    expect([run.revision, await source.client.printed(run.run_id)]).toEqual([1, 'anew\n']);
    expect([await source.client.history('payroll-x'), await source.client.history('ledger')]).toMatchObject([
      [run],
      [{}, {}],
    ]);
    const [{ generation }] = await sql(
      source.databaseUrl,
      "select generation from streams where name = 'revision/payroll-x/1'",
    );
    expect(Number(generation)).toBe(2);
  });

  it('stops a runner that is running, with others in its line', async () => {
    const pid = await source.client.held(heldRuns[0]);
    const { code, json } = await source.cli('erase', 'held', '--yes', '--json');
    expect([code, json.erased > 0, (await source.api('GET', '/api/v1/runners/held')).status]).toEqual([0, true, 404]);
    expect(() => process.kill(pid, 0)).toThrow('ESRCH');
    expect((await Promise.all(heldRuns.map((id) => search(source, id)))).flat()).toEqual([]);
  });

  it('takes one name straight after another', async () => {
    for (const name of ['picky', 'nightly', 'careless'])
      expect(await source.client.erase(name)).toMatchObject({ name });
  });

  it("rewrites the batches that a monitor shares, and keeps the others' attempts", async () => {
    const probes = { far: { prober: remote.id } };
    const often = { http: { url: `${source.url}/health` }, interval: '1s', window: '10m', production: false, probes };
    await source.client.save({ monitor: 'far-a', ...often }, { monitor: 'far-b', ...often });
    const { assignments } = await remote.poll();
    const attempts = assignments.map(({ monitor, revision, probe }) => ({
      ...{ monitor, revision, probe, slot: 0, number: 1, duration_ms: 7 },
      ...(monitor === 'far-a' ? { passed: false, error: 'far-a is private' } : { passed: true }),
    }));
    await eventually(async () => {
      await remote.send('attempts', { attempts });
      const batches = await source.client.log({ type: 'attempts.recorded' });
      expect(batches.map(({ data }) => data.monitor)).toContainEqual(['far-a', 'far-b']);
    });

    expect((await expectErased(source, 'far-a')).rewritten).toBeGreaterThan(0);
    const { slots } = (await source.api('GET', '/api/v1/monitors/far-b/slots?limit=200')).body;
    expect(slots.at(-1).probes[0].attempts).toMatchObject([{ passed: true, duration_ms: 7 }]);
  });

  it('erases what was imported, and what is left can be exported and imported', async () => {
    await expectErased(target, 'payroll-x');
    expect(await spent(target)).toBe(0);
    expect((await target.cli('export', file)).code).toBe(0);
    expect(linesOf(file).filter((line) => line.includes('payroll-x'))).toEqual([]);
    // It is verified whole before its names are found to be taken.
    expect((await target.cli('import', file)).stderr).toContain('under these names already');
  });

  it('makes room for a later archive of a name, though it shared a notice with others', async () => {
    const [header, ...records] = linesOf(file).map((line) => JSON.parse(line.replaceAll('picky', 'paired')));
    const saved = records.find(({ type, subject }) => type === 'runner.saved' && subject === 'paired');
    const id = `grp_${'a'.repeat(24)}`;
    const data = {
      notice_id: id,
      batch_id: id,
      channel: null,
      kind: 'page',
      text: 'AGENT paired, other',
      incident: null,
    };
    const shared = { ...saved, position: saved.position + 1, type: 'notice.queued', subject: 'midwatch', data };
    const importAsOf = async (time) => {
      const lines = [{ ...header, exported_at: time.toISOString() }, saved, shared].map((one) => JSON.stringify(one));
      const { stderr, json } = await target.cli('import', sealed('paired', lines), '--json');
      expect(json ?? stderr).toMatchObject({ repeated: false, runners: 1 });
    };
    await importAsOf(new Date(header.exported_at));
    await expectErased(target, 'paired');
    await importAsOf(new Date());
    await expectReplayAgrees(target);
  });
});
