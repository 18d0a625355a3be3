import fc from 'fast-check';
import { parse } from 'yaml';
import { slipsOf } from '#libs/testing';
import { checkDocument } from '../check-document';
import { parseSkillMd } from '../skills/skill-md';
import { parseYaml } from './parse-yaml';

const SEEDED = { seed: 1, numRuns: 500 };
const PUNCTUATION = [...'\n\t :-?[]{},&*!|>\'"%@`#', '\n  ', '---\n', '<<: ', '*env', '!!set ', '!!binary '];

function expectPlaced(faults, text) {
  for (const { line, fix } of faults) {
    expect(fix).toMatch(/\w/);
    expect(line).toBeGreaterThanOrEqual(1);
    expect(line).toBeLessThanOrEqual(text.split('\n').length);
  }
}

/** Midwatch keeps a number such as 1.10 as it was written. */
const shapeOf = (body) => JSON.stringify(body, (_, value) => (typeof value === 'object' ? value : 'scalar'));

it("reads any text as the library's own loader does, or says on which line it cannot", () => {
  const runbook = 'runner: job\nentrypoint: |\n  ./job\nenv: &env { A: "b", C: d }\npath:\n  - bin\nwith: *env\n';
  const holds = fc.property(slipsOf([runbook], PUNCTUATION), (text) => {
    const { sources, faults } = parseYaml(text, '/a.yaml');
    expectPlaced(faults, text);
    for (const { body } of sources) checkDocument(body, '/a.yaml');
    if (faults.length > 0 || text.includes('---')) return;
    expect(shapeOf(sources[0].body)).toBe(shapeOf(parse(text, { merge: true, stringKeys: true, logLevel: 'error' })));
  });
  fc.assert(holds, SEEDED);
});

it('reads any SKILL.md, or says on which line it cannot', () => {
  const skill = '---\nname: audit\ndescription: Finds: broken links\nmetadata:\n  a: [b]\n---\nRead each page.\n';
  const holds = fc.property(slipsOf([skill], PUNCTUATION), (text) => {
    const read = parseSkillMd(text, '/audit/SKILL.md', 'audit');
    if (Array.isArray(read)) expectPlaced(read, text);
    else expect(read).toMatchObject({ name: 'audit', description: expect.stringMatching(/\S/) });
  });
  fc.assert(holds, SEEDED);
});
