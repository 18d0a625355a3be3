import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { LIMITS } from '#libs/contracts';
import { checkDocuments, loadPaths, STARTER_FILES } from '..';

const JOB = 'runner: job\nentrypoint: ./job\n';

let root;
beforeEach(() => (root = mkdtempSync(join(tmpdir(), 'midwatch-manifest-'))));
afterEach(() => rmSync(root, { recursive: true }));

function load(files, paths = ['.']) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), contents);
  }
  return loadPaths(paths.map((path) => join(root, path)));
}

async function checked(text) {
  const { documents, faults } = await load({ 'a.yaml': text });
  expect(faults).toEqual([]);
  return checkDocuments(JSON.parse(JSON.stringify(documents)));
}

describe('finding files', () => {
  it('walks folders, but not hidden ones or node_modules', async () => {
    const loaded = await load({
      'deep/er/b.YML': 'runner: b\nbuiltin: noop\n---\n---\nowner_email: a@example.org\n---\nagent: c\nbuiltin: noop',
      '.git/a.yaml': JOB,
      'node_modules/a.yaml': JOB,
      'a.txt': JOB,
    });
    expect(loaded).toMatchObject({ runners: ['b', 'c'], hasSettings: true, faults: [], passedOver: [] });
    expect(loaded.documents[0]).toEqual({ file: join(root, 'deep/er/b.YML'), body: { runner: 'b', builtin: 'noop' } });
  });

  it('counts a file once, by its own path, through links and loops', async () => {
    symlinkSync('.', join(root, 'loop'));
    symlinkSync('self', join(root, 'self'));
    symlinkSync('z/job.yaml', join(root, 'a.yaml'));
    symlinkSync('nobody', join(root, '.#job.yaml'));
    const { documents, faults } = await load({ 'z/job.yaml': JOB }, ['.', 'z', '.']);
    expect(faults).toEqual([]);
    expect(documents).toMatchObject([{ file: join(root, 'z/job.yaml') }]);
  });

  it('reports a missing path and a broken link to a runbook', async () => {
    symlinkSync('gone', join(root, 'link.yaml'));
    const message = expect.stringContaining('no such file');
    expect((await load({}, ['.', 'missing'])).faults).toMatchObject([{ message }, { message }]);
  });

  it.each(['services: {}', '# nothing'])('never passes over the named file %j', async (text) => {
    expect(await load({ 'a.yaml': text }, ['.', 'a.yaml'])).toMatchObject({
      faults: [{ file: join(root, 'a.yaml') }],
      passedOver: [],
    });
  });

  it.each([
    'services:\n  web:\n    entrypoint: ./web\n    env_file: .env',
    'name: CI\non: { schedule: [{ cron: "0 0 * * *" }] }\nenv: { A: 1 }\njobs: {}',
    'name: science\nchannels:\n  - conda-forge\ndependencies: [numpy]',
    'runtime: python312\nentrypoint: gunicorn app',
    'asyncapi: 3.0.0\ninfo: {}\nchannels: { a: {} }',
    'agent:\n  enabled: true\nimage: nginx',
    'kind: CronJob\n{{- if .Values.on }}\nspec:\n  schedule: {{ .Values.cron }}\n  runner: x\n{{- end }}',
    'env: { node: true }\nrules: { semi: 2 }',
    'Resources:\n  Name: !Ref Other',
    '- hosts: all\n  roles: [web]',
    '',
    'lock: 1\n' + 'packages: many\n'.repeat(LIMITS.fileBytes / 10),
  ])("passes over another program's file (%#)", async (text) => {
    expect(await load({ 'a.yaml': text })).toMatchObject({ faults: [], passedOver: [join(root, 'a.yaml')] });
  });

  it.each([
    'agnet: job\nentrypoint: ./job',
    'Agent: job\nEntrypoint: ./job\nfoo: 1\nbar: 2\nbaz: 3',
    'name: job\ncommand: ./job\nschedule: "@daily"',
    'entrypoint: ./job',
    'agent:job\nentrypoint:./job',
    'agnet: job\nentrypoint: "./job',
    '  agent: job\n entrypoint: ./job',
    '- agent: job\n  entrypoint: ./job',
    'runners:\n  job:\n    entrypoint: ./job',
    'chanels:\n  audit: { type: webhook }',
    'channels:\n\taudit: {}',
    'monitor: api',
    `${JOB}---\nsomething: else`,
    Buffer.from(`\uFEFF${JOB}`, 'utf16le'),
    Buffer.from(`# café\n${JOB}`, 'latin1'),
  ])('does not pass over a broken file of ours (%#)', async (text) => {
    const { faults, passedOver } = await load({ 'a.yaml': text });
    expect(passedOver).toEqual([]);
    expect(faults[0].file).toBe(join(root, 'a.yaml'));
  });
});

describe('reading YAML', () => {
  it('keeps numbers and booleans as they were written, where text is wanted', async () => {
    const env = 'env: { A: 1.10, B: 007, C: True, D: 1e3, E: 12345678901234567890, F: 8, G: .inf, H: 2027-01-01 }';
    const { runners } = await checked(`runner: 007\nentrypoint: true\nprompt_version: 1.10\nretry_lost: True\n${env}`);
    expect(runners[0].definition).toMatchObject({
      runner: '007',
      entrypoint: 'true',
      prompt_version: '1.10',
      retry_lost: true,
      env: { A: '1.10', B: '007', C: 'True', D: '1e3', E: '12345678901234567890', F: '8', G: '.inf', H: '2027-01-01' },
    });
  });

  it('reads a BOM and CRLF as a clean file', async () => {
    const text = 'runner: job\nentrypoint: |\n  one\n  two\n';
    expect(await checked(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual(await checked(text));
  });

  it('follows aliases and merge keys', async () => {
    const { settings } = await checked(`channels:
  a: &a { type: webhook, url: "\${A}", secret: "\${KEY}" }
  b: &b { url: "\${B}", <<: *a }
  c: { <<: [*b, *a] }`);
    expect(settings.channels.c).toEqual({ type: 'webhook', url: '${B}', secret: '${KEY}' });
  });

  it('reports every fault, in order, with its line', async () => {
    const { faults } = await load({
      'a.yaml': `${JOB}overlap: wait\npath:\n  - bin\n  - ~/bin\n---\n# two\nrunner: other\n---\nrunner: "x`,
      'b.yaml': 'channels:\n  a.b:\n    type: webhook\n    url: nowhere',
    });
    expect(faults.map(({ file, line, field }) => `${file.slice(root.length)}:${line} ${field}`)).toEqual([
      '/a.yaml:3 overlap',
      '/a.yaml:6 path.1',
      '/a.yaml:9 entrypoint',
      '/a.yaml:11 ',
      '/b.yaml:2 channels.a.b.secret',
      '/b.yaml:4 channels.a.b.url',
    ]);
  });

  const bomb = Array.from({ length: 30 }, (_, n) => `&a${n + 1} [*a${n}, *a${n}, *a${n}]`).join();

  it.each([
    ['schedule: */5 * * * *', 3, 'in quotes'],
    ['schedule: * * * * *', 3, 'in quotes'],
    ['schedule: @daily', 3, 'in quotes'],
    ['first: ! test -f done', 3, 'in quotes'],
    ['first: echo note: this', 3, 'in quotes'],
    ['env:\n\tA: b', 4, 'tab'],
    ['title:\u00A0Job', 3, 'no-break space'],
    ['```', 3, 'Markdown'],
    ['env: { A: ${B} }', 3, '"${NAME}"'],
    ['entrypoint: again', 3, 'twice'],
    ['__proto__: { polluted: true }', 3, 'Unknown key'],
    ['env: &loop { A: *loop }', 3, 'in quotes'],
    ['env: { <<: text }', 3, 'Only maps'],
    [`path: [&a0 x, ${bomb}]`, 3, '128 KiB'],
    [`---\n[]${']'.repeat(100_000)}`, 4, 'not valid YAML'],
    [`path: ${'['.repeat(100_000)}`, 3, 'nests deeper'],
    [`first: ${'x'.repeat(LIMITS.documentBytes)}`, 1, '128 KiB'],
    [`#${'x'.repeat(LIMITS.fileBytes)}`, null, '4 MiB'],
    ['---\n'.repeat(LIMITS.documentsPerApply + 1), 5002, '5000 documents'],
    [`---\n${JOB}`, 4, 'a.yaml:1 and in'],
  ])('gives the line and the cause (%#)', async (text, line, words) => {
    const { faults } = await load({ 'a.yaml': JOB + text });
    expect(faults).toMatchObject([{ line }]);
    expect(`${faults[0].message} ${faults[0].fix}`).toContain(words);
  });

  it.each([
    ...['*hunter2', '!hunter2', '"hunter2', '|hunter2', '"\\hunter2"', '[hunter2]', '"a" hunter2', '{{hunter2}}'].map(
      (value) => `${JOB}env:\n  TOKEN: ${value}`,
    ),
    `${JOB}env: { TOKEN:hunter2 }`,
    `${JOB}env: { TOKEN: a,hunter2 }`,
    `${JOB}env: [TOKEN=hunter2]`,
    `${JOB}env:\n  TOKEN=hunter2: x`,
    'channels: { a: { type: webhook, url: "htp://me:hunter2@host", secret: hunter2 } }',
    'public_url: https://me:hunter2@example.org',
  ])('quotes no secret (%#)', async (text) => {
    const { faults } = await load({ 'a.yaml': text });
    expect(faults).not.toEqual([]);
    expect(JSON.stringify(faults)).not.toContain('unter2');
  });
});

it('accepts the starter files, also with their examples switched on', async () => {
  const sound = { runners: ['hello'], hasSettings: true, faults: [] };
  expect(await load(STARTER_FILES)).toMatchObject(sound);
  const switchedOn = Object.entries(STARTER_FILES).map(([name, text]) => [name, text.replace(/# (?= *[\w-]+:)/g, '')]);
  expect(await load(Object.fromEntries(switchedOn))).toMatchObject(sound);
});
