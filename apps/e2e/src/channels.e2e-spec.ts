import { SERVICE_SECRET, eventually, report, startService, startSmtp, startUp } from '#libs/testing';

const HTTP_CHANNELS = ['pagerduty', 'slack', 'discord', 'telegram', 'ntfy', 'webhook'];
const OWNER = 'owner@example.org';
const services = {};
let up, settings;

beforeAll(async () => {
  for (const name of HTTP_CHANNELS) services[name] = await startService(name);
  services.email = await startSmtp();
  const { SMTP_URL, ...env } = services.email.env;
  up = await startUp({ env });
  const channels = Object.fromEntries(Object.entries(services).map(([name, { channel }]) => [`#${name}`, channel]));
  settings = { owner_email: OWNER, channels };
  await up.client.save(settings);
  expect(await mailFindings()).toMatchObject([{ level: 'error', detail: expect.stringContaining('SMTP_URL') }]);
  await up.api('PUT', '/api/v1/secrets/SMTP_URL', { value: SMTP_URL });
});
afterAll(() => Promise.all([up, ...Object.values(services)].map((each) => each?.stop())));

const test = (name) => up.api('POST', `/api/v1/channels/${encodeURIComponent(name)}/test`);
const shown = (name, words) => services[name].messages.filter(({ text }) => text.includes(words));

async function mailFindings() {
  return (await up.api('GET', '/api/v1/doctor')).body.filter(({ check }) => check === 'mail');
}

it.concurrent.each([...HTTP_CHANNELS, 'email'])('tests %s, and pages through it with hostile text', async (name) => {
  expect((await test(`#${name}`)).body).toMatchObject({ channel: `#${name}`, outcome: 'accepted' });
  expect(shown(name, `test of #${name}`)).toHaveLength(1);

  const hostile = '<!channel> @everyone *a* ```';
  const symptom = `${hostile}\r\nBcc: b@example.org\r\n${'x'.repeat(20_000)}`;
  const entrypoint = `${report({ error: { class: 'state', symptom } })}; exit 1`;
  await up.client.save({ runner: name, entrypoint, alerts: { page: `#${name}` } });
  await up.client.finish(name);
  const { text } = await eventually(() => {
    expect(shown(name, `AGENT ${name}`)).not.toEqual([]);
    return shown(name, `AGENT ${name}`)[0];
  });
  expect(text).toContain(`SYMPT ${hostile} Bcc:`);
  expect(text).toMatch(/^CLASS state$[^]*^LOG +http/m);
  expect(services[name].refused ?? []).toEqual([]);
  expect(JSON.stringify(await up.client.log())).not.toContain(SERVICE_SECRET);
});

it.concurrent('names the channels when asked to test another', async () => {
  expect((await test('constructor')).body).toMatchObject({ status: 404, detail: expect.stringContaining('#discord') });
});

it.concurrent('asks until the owner has confirmed a test mail, and again for another owner', async () => {
  const asking = [{ level: 'warning', fix: expect.stringContaining('confirm-mail') }];
  expect((await test('owner_email')).body).toMatchObject({ outcome: 'accepted' });
  expect(shown('email', 'confirm-mail')).toMatchObject([{ to: OWNER }]);
  expect(await mailFindings()).toMatchObject(asking);
  expect(await up.cli('channels', 'confirm-mail')).toMatchObject({ code: 0 });
  expect(await up.client.log({ type: 'mail.confirmed' })).toMatchObject([{ data: { to: OWNER, provider: 'smtp' } }]);
  expect(await mailFindings()).toMatchObject([{ level: 'ok' }]);
  await up.client.save({ ...settings, owner_email: 'other@example.org' });
  expect(await mailFindings()).toMatchObject(asking);
});
