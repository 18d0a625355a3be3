import { chmodSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { SKILL_FOLDER_LIMITS } from '#libs/skills';
import { checkDocuments, loadPaths } from '..';

const CLEAN = '---\nname: seo\ndescription: Audits pages.\n---\n# Audit\n\n---\nGo on.\n';
const withFront = (lines) => `---\n${lines}\n---\nGo.\n`;

let root;
beforeEach(() => (root = mkdtempSync(join(tmpdir(), 'midwatch-skills-'))));
afterEach(() => rmSync(root, { recursive: true }));

function write(files) {
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), contents);
  }
}

function load(files) {
  write({ 'runbook.yaml': 'runner: audit\nskill: ./seo\n', ...files });
  return loadPaths([root]);
}

/** The skill as the gateway gets it. */
async function sent(files) {
  const { documents, faults } = await load(files);
  expect(faults).toEqual([]);
  return checkDocuments(JSON.parse(JSON.stringify(documents))).skills.get(join(root, 'seo'));
}

it('reads a folder, less what is hidden, made by tools or may hold secrets', async () => {
  write({ 'seo/scripts/run.sh': 'true' });
  chmodSync(join(root, 'seo/scripts/run.sh'), 0o755);
  symlinkSync('scripts/run.sh', join(root, 'seo/link.sh'));
  const skill = await sent({
    'seo/SKILL.md': CLEAN,
    'seo/runbook.yaml': 'runner: inside\nskill: .\nenv_file: keys.env\n',
    'seo/keys.env': 'KEY=hunter2',
    'seo/.env': 'KEY=hunter2',
    'seo/node_modules/a.js': '',
  });
  expect(skill).toMatchObject({ name: 'seo', description: 'Audits pages.', instructions: '# Audit\n\n---\nGo on.' });
  expect(skill.files.map(({ path, executable }) => [path, executable])).toEqual([
    ['SKILL.md', undefined],
    ['link.sh', true],
    ['scripts/run.sh', true],
  ]);
});

it('gives one hash whatever the line endings or BOM, and another for any other change', async () => {
  const { hash } = await sent({ 'seo/SKILL.md': CLEAN });
  expect((await sent({ 'seo/SKILL.md': `\uFEFF${CLEAN.replaceAll('\n', '\r\n')}` })).hash).toBe(hash);
  expect((await sent({ 'seo/references/a.md': '' })).hash).not.toBe(hash);
});

it.each([
  ['description: Use when: a page is new', 'Use when: a page is new'],
  ["description: It's for: pages\n  and for: posts", "It's for: pages and for: posts"],
  ['description: "Audit" means: read', '"Audit" means: read'],
  ['description: One: a\n\n  Two', 'One: a\nTwo'],
  ['description:\u00A0Pasted', 'Pasted'],
  ['description: [beta] Audits pages', '[beta] Audits pages'],
  ['description: Fixes issue #12 and the like', 'Fixes issue #12 and the like'],
  ['description:\n  Use when: a page is new', 'Use when: a page is new'],
  ['description: >-\n  Use when: new\n  or old', 'Use when: new or old'],
  ['description: "Quoted: fine"\nmetadata:\n  version: 1.0\nargument-hint: [url] [depth]', 'Quoted: fine'],
])('reads front matter as people write it: %s', async (lines, description) => {
  expect(await sent({ 'seo/SKILL.md': withFront(`name: seo\n${lines}`) })).toMatchObject({ description });
});

it.each([
  ['# Audit', 1, 'no front matter'],
  ['---\nname: seo\n# Audit', 1, 'not closed'],
  [withFront('description: a: b\n  c\nname: other'), 4, 'name of its folder'],
  [withFront('name: SEO--x\ndescription: a'), 2, 'single hyphens'],
  [withFront('name: seo'), 2, 'It is missing'],
  [withFront(`name: seo\ndescription: ${'x'.repeat(1025)}`), 3, '1024'],
  [Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), null, 'UTF-8'],
  [CLEAN + 'x'.repeat(SKILL_FOLDER_LIMITS.instructionBytes), null, 'references/'],
])('says what is wrong with a SKILL.md, and where (%#)', async (text, line, words) => {
  const { faults } = await load({ 'seo/SKILL.md': text });
  expect(faults).toMatchObject([{ file: join(root, 'seo/SKILL.md'), line }]);
  expect(`${faults[0].message} ${faults[0].fix}`).toContain(words);
});

it.each([
  [{}, 'cannot be read'],
  [{ seo: '' }, 'not a folder'],
  [{ 'seo/README.md': '' }, 'has no SKILL.md'],
  [{ 'seo/SKILL.md': CLEAN, 'seo/big': Buffer.alloc(SKILL_FOLDER_LIMITS.bytes) }, '5 MiB'],
])('shows what is wrong with the folder at the key that names it (%#)', async (files, words) => {
  expect((await load(files)).faults).toMatchObject([
    { file: join(root, 'runbook.yaml'), line: 2, field: 'skill', message: expect.stringContaining(words) },
  ]);
});

it.each([
  ['../runbook.yaml', 'leads out'],
  ['../seo-private', 'leads out'],
  ['.', 'a folder that holds it'],
  ['.env', 'is left out'],
])('refuses a link to %s', async (target, words) => {
  write({ 'seo/SKILL.md': CLEAN, 'seo/.env': '', 'seo-private/notes': '' });
  symlinkSync(target, join(root, 'seo/link'));
  const message = expect.stringContaining(words);
  expect((await load({})).faults).toMatchObject([{ file: join(root, 'seo/link'), message }]);
});

it.each([
  [undefined, 'were not sent'],
  [[{ path: '../up', content: '' }], 'cannot be used'],
  [[{ path: '/etc/x', content: '' }], 'cannot be used'],
  [[{ path: 'SKILL.md/x', content: '' }], 'given twice'],
  [[{ path: 'a', content: 'not base64' }], 'not base64'],
])('does not trust the files that a caller sends (%#)', (files, words) => {
  const skill_files = files && [{ path: 'SKILL.md', content: Buffer.from(CLEAN).toString('base64') }, ...files];
  const { faults } = checkDocuments([{ body: { runner: 'audit', skill: '/jobs/seo' }, skill_files }]);
  expect(faults).toMatchObject([{ message: expect.stringContaining(words) }]);
});
