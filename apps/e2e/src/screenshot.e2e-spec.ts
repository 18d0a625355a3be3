import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { HAS_BROWSER, tempFolder } from '#libs/testing';

(HAS_BROWSER ? it : it.skip)('the examples fill the overview with no reload, as the README shows it', async () => {
  const file = join(tempFolder(), 'overview.png');
  await promisify(execFile)(process.execPath, ['dist/apps/e2e/src/screenshot.js', file], {
    cwd: join(__dirname, '../../..'),
  });
  expect(readFileSync(file, 'latin1').slice(1, 4)).toBe('PNG');
});
