import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import Ajv from 'ajv';
import { globSync } from 'tinyglobby';
import { parseAllDocuments } from 'yaml';
import { checkDocument, runbookSchema } from '#libs/manifest';
import { anchorsIn, blocksIn, linksIn, spansIn } from './markdown';

const ROOT = join(__dirname, '../../../..');
const read = (file) => readFileSync(join(ROOT, file), 'utf8');
const PAGES = globSync(['README.md', 'docs/**/*.md', 'examples/*/README.md'], { cwd: ROOT }).sort();
const inEachPage = (find) => PAGES.flatMap((page) => find(read(page)).map((found) => ({ page, ...found })));

describe('links', () => {
  const links = inEachPage((text) => linksIn(text).map((link) => ({ link }))).filter(({ link }) => !/^\w+:/.test(link));
  const fileOf = ({ page, link }) => (link.startsWith('#') ? page : join(dirname(page), link.replace(/#.*/, '')));
  const anchors = new Map(PAGES.map((page) => [page, anchorsIn(read(page))]));

  function isBroken(one) {
    const [, anchor] = one.link.split('#');
    if (anchor === undefined) return !existsSync(join(ROOT, fileOf(one)));
    // Two headings with one anchor would send the reader to the first.
    return anchors.get(fileOf(one))?.filter((other) => other === anchor).length !== 1;
  }

  it('each leads to a file, and to one heading there', () => {
    expect(links.length).toBeGreaterThan(300);
    expect(links.filter(isBroken)).toEqual([]);
  });

  it.each(['docs/none.md', 'docs/api.md#none', '#none'])('%s would count as broken', (link) => {
    expect(isBroken({ page: 'README.md', link })).toBe(true);
  });

  it('the README leads to every page of the manual', () => {
    const linked = links.filter(({ page }) => page === 'README.md').map(fileOf);
    expect(PAGES.filter((page) => page.startsWith('docs/') && !linked.includes(page))).toEqual([]);
  });

  it('each page that the code names is there', () => {
    const ignore = ['**/*spec.ts', '**/node_modules'];
    const files = globSync(['{apps,libs,tools}/**/*.{ts,tsx,json}', 'deploy/**', '*.yml'], { cwd: ROOT, ignore });
    const named = files.flatMap((file) => read(file).match(/\bdocs\/[\w/-]+\.md/g) ?? []);
    expect(named).toContain('docs/deployment.md');
    expect(named.filter((page) => !PAGES.includes(page))).toEqual([]);
  });
});

it('the architecture names every app and library', () => {
  const [, table] = read('docs/architecture.md').split('## The code');
  const named = spansIn(table).map((span) => basename(span));
  const folders = globSync('{apps,libs}/*/project.json', { cwd: ROOT }).map((file) => basename(dirname(file)));
  expect(folders).toContain('contracts');
  expect(folders.filter((folder) => !named.includes(folder))).toEqual([]);
});

it('each source file that a page names is there', () => {
  const files = globSync('{apps,libs}/**/*.{ts,tsx}', { cwd: ROOT, ignore: ['**/node_modules'] });
  const named = PAGES.flatMap((page) => spansIn(read(page))).filter((span) => /^[\w/.-]+\.tsx?$/.test(span));
  expect(named).toContain('runs/src/slots.ts');
  expect(named.filter((name) => !files.some((file) => `/${file}`.endsWith(`/${name}`)))).toEqual([]);
});

it('every YAML example is a valid document, also for an editor', () => {
  const fits = new Ajv({ strictTypes: false }).compile(runbookSchema());
  const examples = inEachPage((text) => blocksIn(text).filter(({ language }) => language === 'yaml'))
    // That one is Prometheus's.
    .filter(({ text }) => !text.startsWith('scrape_configs'))
    .flatMap(({ page, text }) =>
      parseAllDocuments(text.replace('prb_…', 'prb_3f9c1a7be204')).map((one) => [page, one]),
    );
  expect(examples.length).toBeGreaterThan(30);
  const faults = examples.flatMap(([page, document]) => {
    const { faults = [] } = checkDocument(document.toJS(), '/jobs/runbook.yaml');
    return [...document.errors, ...faults, ...(fits(document.toJS()) ? [] : fits.errors)].map((fault) => [page, fault]);
  });
  expect(faults).toEqual([]);
});

describe('command lines', () => {
  const LINE = /(?<=^|[\s(;])midwatch((?: +(?:"[^"\n]*"|'[^'\n]*'|[^\s"'|&;<>()#]+)+)+)/gm;
  /** A sentence may name a command and leave out what it needs. */
  const INCOMPLETE = ['commander.missingArgument', 'commander.missingMandatoryOptionValue', 'commander.help'];
  let createProgram;
  beforeAll(async () => ({ createProgram } = await import(join(ROOT, 'dist/apps/cli/src/grammar/program.js'))));

  /** Where `midwatch` is the command, and not the name of a user, an image or a unit. */
  const argumentsIn = (script) =>
    [...script.matchAll(LINE)]
      .filter(({ index }) => /(^|\n|[(;|&]|\w=\S*|env|npx|entrypoint:|first:|\$) *$/.test(script.slice(0, index)))
      .map(([, words]) =>
        words.match(/(?:"[^"]*"|'[^']*'|[^\s"'])+/g).map((word) => word.replace(/^(["'])(.*)\1$/, '$2')),
      );

  function refusalOf(args) {
    const program = createProgram();
    const disarm = (command) => {
      command.configureOutput({ writeOut() {}, writeErr() {} });
      if (command.commands.length === 0) command.action(() => undefined);
      command.commands.forEach(disarm);
    };
    disarm(program);
    try {
      program.parse(args, { from: 'user' });
    } catch (error) {
      return error.exitCode === 0 ? undefined : error;
    }
  }

  it('each one that is shown parses with the real grammar', () => {
    const lines = inEachPage((text) => [
      ...blocksIn(text)
        .filter(({ language }) => ['sh', 'console', 'yaml'].includes(language))
        .flatMap(({ language, text }) => argumentsIn(language === 'console' ? text.replace(/^(?!\$ ).*/gm, '') : text))
        .map((args) => ({ args, excused: [] })),
      ...spansIn(text)
        .flatMap(argumentsIn)
        .map((args) => ({ args, excused: INCOMPLETE })),
    ]);
    expect(lines.length).toBeGreaterThan(200);
    const refused = lines.flatMap(({ page, args, excused }) => {
      const error = refusalOf(args);
      return error && !excused.includes(error.code) ? `${page}: midwatch ${args.join(' ')}: ${error.message}` : [];
    });
    expect(refused).toEqual([]);
  });

  it.each([
    'midwatch stauts',
    'A=1 midwatch run a --hard',
    'T=$(midwatch tokens create --role root)',
    '$ midwatch run',
  ])('%s would be refused', (line) =>
    expect(argumentsIn(line).map(refusalOf)).toEqual([expect.objectContaining({ exitCode: 1 })]),
  );
});
