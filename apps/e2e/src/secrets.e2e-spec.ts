import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, feedMatchesLog, sql, startReceiver, startUp, streamMessages } from '#libs/testing';

const STORED = 'stored-6f1c9a27d4';
const LITERAL = 'literal-83be50c1aa';
const PASSWORD = 'password-d07741e9b3';
const INHERITED = 'inherited-5a92cc3e18';

const LEAK = String.raw`
all="$STORED $API_TOKEN $STATE_URL $INHERITED"
echo "$all" > received; echo "out $all"; echo "err $all" >&2
cat >> "$MIDWATCH_REPORT" <<LINES
{"heartbeat": "$all"}
{"summary": "$all"}
{"dead_letter": {"item": {"$STORED": "$all"}, "reason": "$all"}}
{"error": {"class": "state", "symptom": "$all"}}
LINES`;

let up;
let pager;

beforeAll(async () => {
  [up, pager] = await Promise.all([startUp({ env: { FROM_OUTSIDE: INHERITED } }), startReceiver()]);
});
afterAll(() => Promise.all([up?.stop(), pager?.stop()]));

it('hands secrets to a job, and keeps their values out of the database, the broker, notices and all output', async () => {
  const { client } = up;
  await client.setSecret('LEDGER_KEY', STORED);
  const env = {
    STORED: '${LEDGER_KEY}',
    API_TOKEN: LITERAL,
    STATE_URL: `postgres://agent:${PASSWORD}@127.0.0.1/state`,
    INHERITED: '${FROM_OUTSIDE}',
  };
  const applied = await client.save(
    { channels: { pager: { type: 'webhook', url: pager.url, secret: pager.secret } } },
    { runner: 'leaky', entrypoint: LEAK, env, alerts: { page: 'pager', log: 'pager' } },
  );
  const refusal = await up.api('POST', '/api/v1/runners/trigger', { runner_id: 'leaky', input: { key: STORED } });
  expect(refusal.status).toBe(400);
  const { run_id } = await client.finish('leaky');
  expect(client.lines('received')).toEqual([`${STORED} ${LITERAL} ${env.STATE_URL} ${INHERITED}`]);
  expect(await client.printed(run_id)).toMatch(/^out .*\n/m);
  await eventually(async () => expect(await client.log({ type: 'notice.settled' })).toHaveLength(2));
  await feedMatchesLog(up.natsUrl, client);

  const places = { applied, refusal: refusal.text, notices: pager.deliveries, up: up.output() };
  const tables = await sql(
    up.databaseUrl,
    `select schemaname || '.' || tablename as name from pg_tables where schemaname in ('public', 'read_models')`,
  );
  for (const { name } of tables) places[name] = await sql(up.databaseUrl, `select t::text from ${name} t`);
  for (const name of ['MIDWATCH_EVENTS', 'MIDWATCH_WORK', 'MIDWATCH_DEAD'])
    places[name] = await streamMessages(up.natsUrl, name);
  for (const args of [['logs', run_id], ['status', '--json'], ['secrets', 'list'], ['doctor']])
    places[args[0]] = await up.cli(...args);
  for (const name of readdirSync(join(up.data, 'logs')))
    places[name] = readFileSync(join(up.data, 'logs', name), 'utf8');

  const { token } = await client.createToken({ role: 'read' });
  places.tokens = [await sql(up.databaseUrl, 'select * from tokens'), await client.log()];
  const values = [STORED, LITERAL, PASSWORD, INHERITED, pager.secret, pager.url, up.token, token];
  const forms = values.flatMap((value) => [value, Buffer.from(value).toString('hex')]);
  const leaks = Object.entries(places).flatMap(([place, content]) =>
    forms.filter((form) => JSON.stringify(content).includes(form)).map((form) => `${form} in ${place}`),
  );
  expect(leaks).toEqual([]);
});

it("gives a job none of the installation's own credentials, and a changed secret with no restart", async () => {
  const { client } = up;
  await client.save({ runner: 'curious', entrypoint: 'env > environment', env: { KEY: '${ROTATING}' } });
  for (const value of ['the first value', 'the second value']) {
    await client.setSecret('ROTATING', value);
    await client.finish('curious');
    expect(client.lines('environment')).toContain(`KEY=${value}`);
  }
  const own = /^(DATABASE_URL|NATS_URL|MIDWATCH_SECRET|MIDWATCH_TOKEN|FROM_OUTSIDE)=/;
  expect(client.lines('environment').filter((line) => own.test(line))).toEqual([]);
});
