import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BUGS } from './sabotage';

it.each(Object.entries(BUGS))('the bug for %s still fits the build', (_, { file, sound }) => {
  expect(readFileSync(join(__dirname, '../../../../dist', file), 'utf8')).toContain(sound);
});
