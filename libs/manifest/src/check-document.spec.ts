import fc from 'fast-check';
import { LIMITS } from '#libs/contracts';
import { checkDocument, checkDocuments, runbookWarnings } from '.';

const FILE = '/jobs/sync/runbook.yaml';
const SECRET = `whsec_${Buffer.alloc(32, 7).toString('base64')}`;
const command = { runner: 'sync', entrypoint: 'true' };
const hook = { type: 'webhook', url: 'http://127.0.0.1:9000/hook', secret: SECRET };
const withHook = (keys) => ({ channels: { audit: { ...hook, ...keys } } });

const everyKey = {
  alerts: { stopped_after: '05', page_within: '1h30m', log: '#agents-log', page: 'primary' },
  first: 'midwatch logs {run_id}',
  prompt_version: 7,
  path: '.venv/bin',
  env_file: '../.env',
  env: { TOKEN: '${LEDGER_TOKEN}', PORT: 80, EMPTY: '' },
  user: 'ledger',
  cwd: 'src',
  shell: 'sh',
  time_bounded: 'No',
  retry_lost: true,
  max_runtime_seconds: '30d',
  pool: 'GPU',
  catch_up: 'All',
  overlap: 'queue',
  timezone: 'Europe/Berlin',
  schedule: ' 0  */2 * * * ',
  entrypoint: 'python -m sync',
  role: 'analyst',
  owner: 'payments',
  title: 'Ledger sync',
  agent: 'Ledger-Sync',
};

describe('a runbook', () => {
  it('gets its defaults', () => {
    expect(checkDocument(command, FILE).definition).toStrictEqual({
      ...command,
      timezone: 'UTC',
      catch_up: 'latest',
      pool: 'default',
      max_runtime_seconds: 300,
      retry_lost: false,
      time_bounded: true,
      shell: 'bash -o pipefail',
      cwd: '/jobs/sync',
      alerts: { page_within: 10_800, stopped_after: 3 },
    });
  });

  it('has names folded, paths made absolute and durations in seconds', () => {
    const { agent, ...rest } = everyKey;
    expect(checkDocument(everyKey, FILE).definition).toEqual({
      ...rest,
      runner: agent.toLowerCase(),
      schedule: '0 */2 * * *',
      catch_up: 'all',
      pool: 'gpu',
      max_runtime_seconds: 2_592_000,
      time_bounded: false,
      cwd: '/jobs/sync/src',
      env: { EMPTY: '', PORT: '80', TOKEN: '${LEDGER_TOKEN}' },
      env_file: '/jobs/.env',
      path: ['/jobs/sync/.venv/bin'],
      prompt_version: '7',
      alerts: { page: 'primary', log: '#agents-log', page_within: 5400, stopped_after: 5 },
    });
  });

  it('has one normal form, whatever the order of its keys, and that is its own normal form', () => {
    const optional = Object.keys(everyKey).filter((key) => key !== 'agent' && key !== 'entrypoint');
    const normal = (keys) =>
      checkDocument(Object.fromEntries(keys.map((key) => [key, everyKey[key]])), FILE).definition;
    const holds = fc.property(fc.shuffledSubarray(optional), (some) => {
      const keys = ['agent', ...some, 'entrypoint'];
      const text = JSON.stringify(normal(keys));
      expect(JSON.stringify(normal(keys.toReversed()))).toBe(text);
      expect(JSON.stringify(checkDocument(JSON.parse(text), undefined).definition)).toBe(text);
    });
    fc.assert(holds, { seed: 1 });
  });

  it('needs an absolute cwd when it is a command with no file', () => {
    expect(checkDocument(command, undefined).faults).toMatchObject([{ field: 'cwd', file: null }]);
    expect(checkDocument({ ...command, cwd: 'src' }, undefined).faults).toMatchObject([{ field: 'cwd' }]);
    expect(checkDocument({ ...command, cwd: '/srv', path: ['bin'] }, undefined).definition.path).toEqual(['/srv/bin']);
    expect(checkDocument({ runner: 'idle', builtin: 'noop' }, undefined).definition).not.toHaveProperty('cwd');
  });

  it('warns when its time limit is longer than the gap between slots', () => {
    const warnings = (keys) => runbookWarnings(checkDocument({ ...command, ...keys }, FILE).definition, 0);
    expect(warnings({ schedule: '*/7 * * * *' })).toEqual([expect.stringMatching(/^sync: .*\(5m\).*\(4m\).*skip/)]);
    expect(warnings({ schedule: '*/5 * * * *' })).toEqual([]);
    expect(warnings({})).toEqual([]);
  });
});

it('normalises the settings', () => {
  const channels = { '#agents-log': { ...hook, url: '${URL}', secret: '${KEY}' }, audit: hook };
  const body = {
    channels,
    external_check_url: null,
    public_url: 'https://example.org/mw/',
    owner_email: 'a@localhost',
  };
  const settings = { ...body, external_check_url: '', public_url: 'https://example.org/mw' };
  expect(checkDocument(body, FILE)).toStrictEqual({ kind: 'settings', settings });
  expect(checkDocument(settings, undefined)).toStrictEqual({ kind: 'settings', settings });
});

it.each(
  [
    [{ ...command, shedule: '@daily' }, 'shedule', 'Did you mean "schedule"?'],
    [{ ...command, timeout: 5 }, 'timeout', '"max_runtime_seconds"'],
    [{ ...command, constructor: 5 }, 'constructor', 'The keys are'],
    [{ ...command, retrys: 1 }, 'retrys', 'Did you mean "retries"?'],
    [{ ...command, outptus: 1 }, 'outptus', 'Did you mean "outputs"?'],
    [{ ...command, alerts: { pgae: 'x' } }, 'alerts.pgae', '"page"'],
    [{ ...command, alerts: { log: null } }, 'alerts.log', 'starts with #'],
    [{ ...command, alerts: { stopped_after: 0 } }, 'alerts.stopped_after', 'from 1 to 1000'],
    [{ ...command, alerts: 'primary' }, 'alerts', 'must be a map'],
    [{ ...command, agent: 'sync' }, 'agent', 'Keep one'],
    [{ ...command, runner: 'ledger sync' }, 'runner', 'a-z'],
    [{ ...command, builtin: 'noop' }, 'builtin', 'not both'],
    [{ ...command, entrypoint: ['a', 'b'] }, 'entrypoint', 'must be text'],
    [{ ...command, entrypoint: 'a\0b' }, 'entrypoint', 'NUL'],
    [{ ...command, entrypoint: ' ' }, 'entrypoint', 'empty'],
    [{ ...command, title: '\ud800' }, 'title', 'Unicode'],
    [{ ...command, schedule: '0 0 31 4 *' }, 'schedule', 'never fires'],
    [{ ...command, schedule: '@daily', timezone: 'Berlin' }, 'timezone', 'Europe/Berlin'],
    [{ ...command, overlap: 'wait' }, 'overlap', 'skip, queue, allow, replace'],
    [{ ...command, max_runtime_seconds: '367d' }, 'max_runtime_seconds', '366d'],
    [{ ...command, max_runtime_seconds: '5 minutes' }, 'max_runtime_seconds', '10m'],
    [{ ...command, retry_lost: 1 }, 'retry_lost', 'true or false'],
    [{ ...command, env: { MIDWATCH_REPORT: 'x' } }, 'env.MIDWATCH_REPORT', 'another name'],
    [{ ...command, env: JSON.parse('{"__proto__": "x"}') }, 'env.__proto__', 'another name'],
    [{ ...command, env: { 'A-B': 'x' } }, 'env.A-B', 'variable name'],
    [{ ...command, env: { A: {} } }, 'env.A', 'must be text'],
    [{ ...command, path: ['bin', 'a:b'] }, 'path.1', 'colon'],
    [{ ...command, cwd: '~/jobs' }, 'cwd', 'expanded'],
    [{ agnet: 'sync', entrypoint: 'true' }, 'agnet', '"agent"'],
    [{ entrypoint: 'true' }, 'runner', 'no name'],
    [{ runner: 'sync' }, 'entrypoint', 'nothing to run'],
    [{ runner: 'sync', builtin: 'noop', env: {} }, 'env', 'no command and no check'],
    [{ retention: 90 }, 'retention', '1d'],
    [{ owner_email: 'ops' }, 'owner_email', 'ops@example.org'],
    [{ public_url: 'example.org' }, 'public_url', 'https://'],
    [{ channels: { ops: { type: 'pigeon', loft: 'k' } } }, 'channels.ops.type', 'pagerduty'],
    [{ channels: { ['x'.repeat(101)]: hook } }, `channels.${'x'.repeat(99)}…`, 'longer than 100'],
    [withHook({ secret: undefined }), 'channels.audit.secret', 'openssl rand'],
    [withHook({ secret: 'whsec_c2hvcnQ=' }), 'channels.audit.secret', 'openssl rand'],
    [withHook({ url: 'ftp://example.org/${PATH}' }), 'channels.audit.url', 'http'],
    [withHook({ endpoint: 'http://127.0.0.1' }), 'channels.audit.endpoint', '"url"'],
    [[command], '', 'not a map'],
    [{ ...command, title: 'x'.repeat(LIMITS.documentBytes) }, '', '128 KiB'],
    [{ ...command, path: Array(20_000).fill('b') }, '', '128 KiB'],
    [JSON.parse(`{"env":${'['.repeat(5000)}${']'.repeat(5000)}}`), '', 'nests deeper'],
  ].map(([body, field, words]) => ({ body: () => body, field, words })),
)('refuses $field: $words', ({ body, field, words }) => {
  const { faults } = checkDocument(body(), FILE);
  expect(faults).toMatchObject([{ file: FILE, line: null, field }]);
  expect(`${faults[0].message} ${faults[0].fix}`).toContain(words);
});

it('gives a verdict on any JSON under any key, and what it accepts is stable', () => {
  const bodies = fc
    .jsonValue({ maxDepth: 3 })
    .chain((value) =>
      fc.constantFrom(
        ...Object.keys(everyKey).map((key) => ({ ...everyKey, [key]: value })),
        ...Object.keys(everyKey.alerts).map((key) => ({ ...command, alerts: { [key]: value } })),
        ...['owner_email', 'public_url', 'external_check_url', 'channels'].map((key) => ({ [key]: value })),
        ...Object.keys(hook).map((key) => withHook({ [key]: value })),
        value,
      ),
    );
  const holds = fc.property(bodies, (body) => {
    const checked = checkDocument(body, FILE);
    if (checked.kind === 'faulty') expect(checked.faults[0].fix).toMatch(/\w/);
    else expect(checkDocument(checked.definition ?? checked.settings, FILE)).toEqual(checked);
  });
  fc.assert(holds, { seed: 2, numRuns: 1000 });
});

describe('several documents', () => {
  const check = (...bodies) => checkDocuments(bodies.map((body, index) => ({ file: `/${index}.yaml`, body })));

  it('merges the settings', () => {
    const { runners, settings, faults } = check({ channels: { b: hook } }, command, { channels: { a: hook } });
    expect(faults).toEqual([]);
    expect(runners).toMatchObject([{ definition: command, file: '/1.yaml' }]);
    expect(Object.keys(settings.channels)).toEqual(['a', 'b']);
    expect(check(command).settings).toBeUndefined();
  });

  it.each([
    [command, { agent: 'SYNC', builtin: 'noop' }, 'agent'],
    [{ owner_email: 'a@example.org' }, { owner_email: 'b@example.org' }, 'owner_email'],
    [withHook({}), withHook({}), 'channels.audit'],
  ])('names both files of what is given twice (%#)', (first, second, field) => {
    const message = expect.stringContaining('in /0.yaml and in /1.yaml');
    expect(check(first, second).faults).toMatchObject([{ file: '/1.yaml', field, message }]);
  });
});
