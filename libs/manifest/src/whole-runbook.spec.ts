import fc from 'fast-check';
import { parse } from 'yaml';
import { checkDocument, checkDocuments, runbookWarnings } from '.';

const FILE = '/jobs/runbook.yaml';
const JOB = 'runner: job\nentrypoint: ./job\n';
const EXTERNAL = 'runner: job\nexternal: true\n';
const DAILY = `${EXTERNAL}period: 1d\n`;
const HOOK = '{ type: webhook, url: "${URL}", secret: "${KEY}" }';
const TEAM = 'members: [ana], start: 2027-01-04';

const WHOLE = `
agent: ledger-sync
owner: payments-oncall
entrypoint: "python -m ledger.sync --once"
schedule: "0 */2 * * *"
max_runtime_seconds: 900
budget: { per_run_usd: 0.75, per_day_usd: 12.00 }
state_store: "postgres://state-db/agent_state"
idempotency_key: "sha256(input_revision + prompt_version)"
kill_switch: "s3://ops-flags/agents/ledger-sync/disabled"
alerts: { page: agents-primary, log: "#agents-log" }
retries: 0
drain: yes
depends_on: [Ledger-API]
credentials: [{ name: ledger-api, env: API_TOKEN, expires: 2027-06-01, owner: payments-oncall, rotate: "how to rotate it" }]
input: { file: export.json, schema: export.schema.json, max_age: 26h }
health:
  step_interval: 10m
  readiness: [{ name: model, kind: model, url: "\${MODEL_HEALTH_URL}" }, { name: ledger, url: "https://ledger.example.org", credential: ledger-api }]
  productivity: { window: 3h, files: out/*.csv }
reconcile: { source: { sql: "select count(*) from invoices" }, destination: { command: "wc -l < out" } }
`;

const SETTINGS = `
budget: { per_day_usd: $50, per_month_usd: 600 }
quiet_hours: { from: 10pm, to: "7:00", timezone: Europe/Berlin }
maintenance: { from: "23:00", to: "24:00", days: [Sunday, Tues], runners: Job }
dead_letters: { max_depth: 5 }
rotations:
  team: { members: [ana, ben], start: 2027/1/4 9:00, overrides: [{ member: cy, from: 2027-02-01, to: 2027-02-02T12:00 }] }
`;

/** The normal form, which must be its own normal form. */
function normal(text, file = FILE) {
  const checked = checkDocument(parse(text), file);
  expect(checked.faults).toBeUndefined();
  const form = JSON.stringify(checked.definition ?? checked.settings);
  const again = checkDocument(JSON.parse(form), undefined);
  expect(JSON.stringify(again.faults ?? again.definition ?? again.settings)).toBe(form);
  return JSON.parse(form);
}

it('loads a whole runbook', () => {
  expect(normal(WHOLE)).toMatchObject({
    budget: { per_run_usd: 0.75, per_day_usd: 12 },
    drain: true,
    depends_on: ['ledger-api'],
    credentials: [{ expires: '2027-06-01' }],
    input: { file: '/jobs/export.json', schema: '/jobs/export.schema.json', max_age: 93_600 },
    health: {
      step_interval: 600,
      readiness: [{ kind: 'model' }, { kind: 'tool' }],
      productivity: { window: 10_800, min: 1, files: '/jobs/out/*.csv' },
    },
    reconcile: { tolerance: 0, every: 86_400 },
  });
});

it.each(['1 Jun 2027', '1 june 2027', 'June 1, 2027'])('reads the date %s', (date) => {
  expect(normal(WHOLE.replace('2027-06-01', `"${date}"`)).credentials[0].expires).toBe('2027-06-01');
  expect(normal(SETTINGS.replace('2027/1/4 9:00', `"${date} 9am"`)).rotations.team.start).toBe('2027-06-01T09:00');
});

it('loads the settings as people type them', () => {
  const overrides = [{ member: 'cy', from: '2027-02-01T00:00', to: '2027-02-02T12:00' }];
  expect(normal(SETTINGS)).toEqual({
    budget: { per_day_usd: 50, per_month_usd: 600 },
    quiet_hours: { from: '22:00', to: '07:00', timezone: 'Europe/Berlin' },
    maintenance: [{ from: '23:00', to: '00:00', timezone: 'UTC', days: ['sun', 'tue'], runners: ['job'] }],
    dead_letters: { drain_every: 300, max_depth: 5, max_age: 86_400 },
    rotations: {
      team: { members: ['ana', 'ben'], every: 604_800, start: '2027-01-04T09:00', timezone: 'UTC', overrides },
    },
  });
});

it('gives an external job its grace, and a shell only with a command', () => {
  expect(normal(DAILY).grace).toBe(3600);
  expect(normal(`${DAILY}state_store: \${DB}\nenv_file: .env`)).not.toHaveProperty('shell');
  expect(normal(`${DAILY}health: { productivity: { window: 1d, command: ls } }`)).toMatchObject({
    shell: 'bash -o pipefail',
    cwd: '/jobs',
  });
  expect(normal(`${JOB}external: false\nbudget:\nhealth:`)).toEqual(normal(JOB));
});

it("does not take the runbook's folder for a glob", () => {
  const { health } = normal(`${JOB}health: { productivity: { window: 1d, files: "*.csv" } }`, '/jobs [old]/a.yaml');
  expect(health.productivity.files).toBe('/jobs \\[old\\]/*.csv');
});

it.each([
  'file:///run/stop',
  'https://example.org/stop',
  'http://127.0.0.1:${PORT}/stop',
  'http://[::1]/stop',
  's3://${BUCKET}/stop',
  '${FLAG}',
])('takes the flag %s', (flag) => {
  expect(normal(`${JOB}kill_switch: "${flag}"`).kill_switch).toBe(flag);
});

it('keeps every amount of micro-dollars exact', () => {
  const holds = fc.property(fc.integer({ min: 1, max: 1e15 }), (micros) => {
    const written = String(micros)
      .padStart(7, '0')
      .replace(/\d{6}$/, '.$&');
    expect(Math.round(normal(`budget: { per_day_usd: "${written}" }`).budget.per_day_usd * 1e6)).toBe(micros);
  });
  fc.assert(holds, { seed: 4 });
});

it('takes an external job with no schedule or period, and warns of it', () => {
  expect(runbookWarnings(normal(EXTERNAL), 0)).toEqual([expect.stringContaining('nothing says when its ping is due')]);
  expect(runbookWarnings(normal(DAILY), 0)).toEqual([]);
});

it('warns of a budget with no meter, and not of the time limit of an external job', () => {
  expect(runbookWarnings(normal(WHOLE), 0)).toEqual([expect.stringContaining('only on reported usage')]);
  expect(runbookWarnings(normal(`${EXTERNAL}schedule: "@every 10s"`), 0)).toEqual([]);
});

it.each([
  [`${JOB}external: true`, 'external', 'not both'],
  [`${JOB}grace: 1h`, 'grace', 'Only an external job'],
  [`${DAILY}schedule: "@daily"`, 'period', 'not both'],
  [`${DAILY}retries: 1`, 'retries', 'does not start'],
  [`${DAILY}catch_up: all`, 'catch_up', 'does not start'],
  [`${DAILY}shell: sh`, 'shell', 'has none'],
  [`${JOB}budget: { per_run_usd: 0.0000015 }`, 'budget.per_run_usd', 'six decimals'],
  [`${JOB}budget: { per_run_usd: "0,75" }`, 'budget.per_run_usd', 'no comma'],
  [`${JOB}budget: { per_day_usd: 0 }`, 'budget.per_day_usd', 'remove the key'],
  [`${JOB}state_store: mysql://db/jobs`, 'state_store', 'postgres://'],
  [`${JOB}idempotency_key: sha256(revision)`, 'idempotency_key', 'input_revision'],
  [`${JOB}kill_switch: http://127.0.0.1.example.org/stop`, 'kill_switch', 'loopback'],
  [`${JOB}kill_switch: file://stop`, 'kill_switch', 'file:///'],
  [`${JOB}kill_switch: s3://flags`, 'kill_switch', 's3://bucket/key'],
  [`${JOB}credentials: [{ name: a, expires: 2027-02-30 }]`, 'credentials.0.expires', '2027-06-01'],
  [`${JOB}credentials: [{ name: a, expires: 01/06/2027 }]`, 'credentials.0.expires', '2027-06-01'],
  [`${JOB}credentials: [{ name: a }, { name: a }]`, 'credentials.1.name', 'earlier'],
  [`${JOB}input: { schema: a.json }`, 'input', 'none of'],
  [`${JOB}input: { files: a.json }`, 'input.files', '"file"'],
  [`${JOB}input: { file: a, command: b }`, 'input.command', 'Only one'],
  [`${JOB}input: { command: a, max_age: 1h }`, 'input.max_age', 'no age'],
  [`${JOB}depends_on: job`, 'depends_on', 'itself'],
  [
    `${JOB}health: { readiness: [{ name: a, url: "\${U}", credential: b }] }`,
    'health.readiness.0.credential',
    'Declare',
  ],
  [
    `${JOB}credentials: [{ name: b }]\nhealth: { readiness: [{ name: a, url: "\${U}", credential: b }] }`,
    'health.readiness.0.credential',
    '"env"',
  ],
  [`${JOB}health: { productivity: { min: 2 } }`, 'health.productivity.window', 'missing'],
  [`${JOB}health: { productivity: { window: 1h, sql: select 1 } }`, 'health.productivity.sql', 'state_store'],
  [`${JOB}health: { productivity: { window: 1h, database: "\${DB}" } }`, 'health.productivity.database', 'Only "sql"'],
  [`${JOB}reconcile: { source: { files: a } }`, 'reconcile.destination', 'missing'],
  [`${JOB}reconcile: { source: { files: a }, destination: {} }`, 'reconcile.destination', 'none of'],
  ['quiet_hours: { from: 22, to: "07:00" }', 'quiet_hours.from', '"22:00"'],
  ['quiet_hours: { from: 7am, to: "07:00" }', 'quiet_hours.to', 'different'],
  ['maintenance: [{ from: 1am, to: 2am, runners: [] }]', 'maintenance.0.runners', 'all of them'],
  ['rotations: { a: { members: , start: 2027-01-04 } }', 'rotations.a.members', 'empty'],
  ['rotations: { a: { members: [ana], start: 2027-01-04T09:00Z } }', 'rotations.a.start', '"timezone"'],
  [
    `rotations: { a: { ${TEAM}, overrides: [{ member: b, from: 2027-02-01, to: 2027-02-01 }] } }`,
    'rotations.a.overrides.0.to',
    'later',
  ],
  [`channels: { a: ${HOOK} }\nrotations: { a: { ${TEAM} } }`, 'rotations.a', 'A channel has'],
])('refuses %j', (text, field, words) => {
  const { faults } = checkDocument(parse(text), FILE);
  expect(faults).toMatchObject([{ field }]);
  expect(`${faults[0].message} ${faults[0].fix}`).toContain(words);
});

it("merges the rotations of several documents, unless one has a channel's name", () => {
  const check = (...texts) => checkDocuments(texts.map((text) => ({ file: FILE, body: parse(text) })));
  const [a, b] = ['a', 'b'].map((name) => `rotations: { ${name}: { ${TEAM} } }`);
  expect(Object.keys(check(b, a).settings.rotations)).toEqual(['a', 'b']);
  expect(check(`channels: { a: ${HOOK} }`, a).faults).toMatchObject([{ field: 'rotations.a' }]);
});

it('gives a verdict on any JSON at any depth, and what it accepts is stable', () => {
  const variants = (body, value) =>
    typeof body !== 'object'
      ? []
      : Object.keys(body).flatMap((key) =>
          [value, ...variants(body[key], value)].map((inner) =>
            Object.assign(Array.isArray(body) ? [] : {}, body, { [key]: inner }),
          ),
        );
  const bodies = [parse(WHOLE), parse(SETTINGS)];
  const values = fc.oneof(fc.constantFrom(null, [], {}, [null], ''), fc.jsonValue({ maxDepth: 2 }));
  const holds = fc.property(values, fc.nat(), (value, pick) => {
    const all = bodies.flatMap((body) => variants(body, value));
    const checked = checkDocument(all[pick % all.length], FILE);
    if (checked.kind === 'faulty') expect(checked.faults[0].fix).toMatch(/\w/);
    else expect(checkDocument(checked.definition ?? checked.settings, FILE)).toEqual(checked);
  });
  fc.assert(holds, { seed: 5, numRuns: 500 });
});
