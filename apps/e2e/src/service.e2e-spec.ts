import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { midwatch, tempFolder } from '#libs/testing';

const hasSystemd = spawnSync('systemd-analyze', ['--version']).status === 0;
const install = (dir, ...args) => midwatch(['service', 'install', '--dir', dir, ...args]);

it('prints a unit without writing it, writes the same one, and replaces a changed one only with --force', async () => {
  const dir = tempFolder();
  const args = ['--data', join(dir, 'data'), '--port', '8080', '--pool', 'gpu'];
  const printed = await install(dir, ...args, '--print');
  expect(printed.stdout).toMatch(/^ExecStart=.*main\.js"? up --data \S+\/data --port 8080 --pool gpu$/m);
  expect(printed.stdout).toMatch(/^KillMode=mixed$/m);
  expect(readdirSync(dir)).toEqual([]);

  const unit = () => readFileSync(join(dir, 'midwatch.service'), 'utf8');
  expect(await install(dir, ...args)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('enable --now midwatch'),
  });
  expect(await install(dir)).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  expect(unit()).toBe(printed.stdout);
  expect(await install(dir, '--force')).toMatchObject({ code: 0 });
  expect([readdirSync(dir), unit()]).toEqual([['midwatch.service'], expect.not.stringContaining('gpu')]);
});

it('refuses a path that would add a line to the unit', async () => {
  const result = await install(tempFolder(), '--data', '/srv/a\nUser=b', '--print');
  expect(result).toMatchObject({ code: 64, stdout: '', stderr: expect.stringContaining('control character') });
});

(hasSystemd ? it : it.skip)('writes a unit that systemd accepts, whatever the folder is called', async () => {
  const dir = tempFolder();
  const { json } = await install(dir, '--data', '/srv/my "100%z" $HOME\\data', '--name', 'odd', '--json');
  expect(json.unit).toContain(' --data "/srv/my \\"100%%z\\" $$HOME\\\\data"\n');
  const { status, stdout, stderr } = spawnSync('systemd-analyze', ['verify', json.file], { encoding: 'utf8' });
  // It also remarks on the machine's own units.
  const remarks = `${stdout}${stderr}`.split('\n').filter((line) => line.includes('odd.service'));
  expect({ status, remarks }).toEqual({ status: 0, remarks: [] });
});
