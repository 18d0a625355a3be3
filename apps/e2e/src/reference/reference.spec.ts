import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

it('docs/reference/ is what the code gives', () => {
  const program = join(__dirname, '../../../../dist/apps/e2e/src/reference/main.js');
  const { status, stderr } = spawnSync(process.execPath, [program, '--check'], { encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
});
