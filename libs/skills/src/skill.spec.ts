import { LIMITS } from '#libs/contracts';
import { Scenario } from '#libs/testing';
import { publishSkills, readSkill, readSkillContent, SKILL_STREAMS } from '.';

const folder = (digit, instructions = 'Go.') => ({
  name: 'seo',
  description: 'Audits pages.',
  hash: digit.repeat(64),
  instructions,
  files: [{ path: 'SKILL.md', content: Buffer.from(instructions).toString('base64') }],
});

let log;
beforeEach(() => (log = new Scenario(SKILL_STREAMS, 0)));
const publish = (...folders) => log.when((read) => publishSkills(read, folders, 'owner').events);

it('numbers each new content of a name, and publishes none twice', () => {
  publish(folder('a'), folder('b'), folder('a'));
  publish(folder('c'));
  expect(publish(folder('a'))).toEqual([]);
  expect([1, 2, 3].map((version) => readSkill(log.read, `seo@${version}`).hash[0])).toEqual(['a', 'b', 'c']);
  expect(() => readSkill(log.read, 'seo@4')).toThrow('Its newest version is seo@3.');
});

it('splits large content into events that fit, and reads it back whole', () => {
  const large = folder('a', '😀"\\\0'.repeat(100_000));
  const sizes = publish(large).map((event) => Buffer.byteLength(JSON.stringify(event)));
  expect(sizes.length).toBeGreaterThan(3);
  expect(Math.max(...sizes)).toBeLessThan(LIMITS.eventBytes);
  expect(readSkillContent(log.read, 'seo@1')).toEqual({ ...large, version: 1 });
});
