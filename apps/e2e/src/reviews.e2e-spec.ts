import { clockPasses, eventually, report, startCluster, startReceiver, startService } from '#libs/testing';

const INTERVAL_MS = 2000;
const OWNER = 'owner@example.org';
let cluster, mail, main;

beforeAll(async () => {
  mail = await startService('resend');
  cluster = await startCluster(mail.env);
  main = await cluster.serve(['gateway', 'relay', 'scheduler', 'executor', 'projector', 'alerter']);
});
afterAll(() => Promise.all([cluster?.stop(), mail?.stop()]));

const digest = async (body) => (await main.api('POST', '/api/v1/digest', body)).body;
const composed = async () => (await main.client.log({ type: 'digest.composed' })).map(({ data }) => data);
const mailed = () => mail.messages.filter(({ subject }) => subject.includes('Review of'));

function periodic(count) {
  return eventually(async () => {
    const reviews = (await composed()).filter(({ through }) => through !== undefined);
    expect(reviews.length).toBeGreaterThanOrEqual(count);
    return reviews;
  });
}

it('previews runs, retries, spend, dead letters, credentials and unfinished entries', async () => {
  const expires = new Date(Date.now() + 5 * 86_400_000).toISOString().slice(0, 10);
  const spend = report({ usage: { usd: 0.25 } });
  const fail = (kind) => `${report({ error: { class: kind, symptom: 'two rows' } })}; exit 1`;
  await main.client.save(
    { owner_email: OWNER },
    {
      runner: 'flaky',
      entrypoint: `${spend}; [ -e tried ] || { touch tried; ${fail('model')}; }`,
      retries: 1,
      budget: { per_day_usd: 2 },
    },
    { runner: 'drifter', entrypoint: fail('state') },
    { runner: 'litterer', entrypoint: report({ dead_letter: { item: 1, reason: 'odd' } }) },
    { runner: 'idle', entrypoint: 'true', credentials: [{ name: 'ledger', expires }] },
  );
  await Promise.all(['flaky', 'drifter', 'litterer'].map((runner) => main.client.finish(runner)));
  await eventually(async () => expect((await digest({})).text).toContain('- drifter: two rows ('));
  const { text, sent } = await digest({});
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      '3 runs, 1 failed, 1 needed retries.',
      `- idle: ledger expires on ${expires}`,
      '- flaky: 1 run, 1 needed retries, $0.50 (25% of its budget)',
      '- litterer: 1 run, 0 needed retries, 1 dead letter',
      '- idle: 0 runs, 0 needed retries',
    ]),
  );
  expect(sent).toBe(false);
  expect(await composed()).toEqual([]);
});

it('lists an entry until it has both parts, and a dead letter until it is dealt with', async () => {
  const [{ data }] = await main.client.log({ type: 'incident.opened', subject: 'drifter' });
  const entry = `/api/v1/incidents/${data.incident.incident_id}/entry`;
  await main.api('POST', entry, { fix: 'Removed one.' });
  expect((await digest({})).text).toContain('prevention: 1');
  await main.api('POST', entry, { prevention: 'A unique index.' });
  const [letter] = await main.client.log({ type: 'dead_letter.recorded' });
  await main.api('POST', `/api/v1/dead-letters/${letter.data.dead_letter_id}/discard`);
  expect((await digest({})).text).toMatch(/^0 dead letters[^]*prevention: none/m);
});

it('mails one on request', async () => {
  const { text, sent } = await digest({ send: true });
  expect(sent).toBe(true);
  await eventually(() => expect(mailed()).toMatchObject([{ to: OWNER, text }]));
});

it('comes once for each period, across replicas and downtime', async () => {
  const start = () => cluster.serve(['digest'], { env: { MIDWATCH_DIGEST_INTERVAL_MS: String(INTERVAL_MS) } });
  const replicas = await Promise.all([start(), start()]);
  await periodic(3);
  await Promise.all(replicas.map((replica) => replica.kill()));
  await clockPasses(Date.now() + 2 * INTERVAL_MS);
  const before = await periodic(3);
  const last = await start();
  await periodic(before.length + 1);
  await last.kill();

  const reviews = await periodic(before.length + 1);
  expect(reviews.slice(1).map(({ from }) => from)).toEqual(reviews.slice(0, -1).map(({ until }) => until));
  const spans = reviews.map(({ from, until }) => (Date.parse(until) - Date.parse(from)) / INTERVAL_MS);
  expect(spans.every(Number.isInteger)).toBe(true);
  expect(spans[before.length]).toBeGreaterThanOrEqual(2);

  const counted = reviews.map(({ text }) => Number(/^(\d+) runs?,/m.exec(text)[1]));
  expect(counted.reduce((sum, count) => sum + count)).toBe(3);
  const retried = reviews.findIndex(({ text }) => text.includes('flaky: 1 run'));
  expect(reviews[retried + 1].text).toContain('flaky: 0 runs, 0 needed retries (down from 1)');
  await eventually(() => expect(mailed()).toHaveLength(reviews.length + 1));
});

it('goes to digest_channel, and to the owner if that refuses it or is not defined', async () => {
  const hook = await startReceiver();
  const settings = { owner_email: OWNER, channels: { hook: { type: 'webhook', url: hook.url, secret: hook.secret } } };
  const before = mailed().length;
  await main.client.save({ ...settings, digest_channel: 'hook' });
  const { text } = await digest({ send: true });
  await eventually(() => expect(hook.deliveries).toMatchObject([{ body: { kind: 'digest', text, incident: null } }]));
  expect(mailed()).toHaveLength(before);

  hook.answer = 410;
  await digest({ send: true });
  await eventually(() => expect(mailed()).toHaveLength(before + 1));

  const { warnings } = await main.client.save({ ...settings, digest_channel: 'nobody', page_channel: 'none' });
  expect(warnings.join()).toContain('page_channel names "none"');
  expect(warnings.join()).toContain('digest_channel names "nobody"');
  await digest({ send: true });
  await eventually(() => expect(mailed()).toHaveLength(before + 2));
  await hook.stop();
});
