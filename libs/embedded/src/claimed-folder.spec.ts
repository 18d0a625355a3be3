import { spawn } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '#libs/testing';
import { Child, ClaimedFolder, isRunning } from './embedded';
import { inspectInstallation, readInstallation } from './index';

const modeOf = (...path) => statSync(join(...path)).mode & 0o777;

/** A released folder that has a live process on record. */
async function withLeftover() {
  const folder = await ClaimedFolder.claim(tempFolder());
  const child = new Child(spawn('sleep', ['600']));
  folder.record('nats', child.process.pid);
  folder.release();
  return { dir: folder.dir, child };
}

it('makes a private folder, and keeps its credentials', async () => {
  const dir = join(tempFolder(), 'new', 'data');
  expect(readInstallation(dir)).toBeUndefined();
  const folder = await ClaimedFolder.claim(dir);
  folder.remember({ url: 'http://127.0.0.1:1', nats_port: 2 });
  folder.release();
  expect([modeOf(dir), modeOf(dir, 'installation.json')]).toEqual([0o700, 0o600]);
  expect((await ClaimedFolder.claim(dir)).stored).toEqual(folder.stored);
  expect(readInstallation(dir)).toEqual({
    url: 'http://127.0.0.1:1',
    token: folder.stored.token,
    nats: { url: 'nats://127.0.0.1:2', user: 'feed', password: folder.stored.feed_password },
  });
});

it('refuses a second claim', async () => {
  const { dir } = await ClaimedFolder.claim(tempFolder());
  await expect(ClaimedFolder.claim(dir)).rejects.toThrow(`already running on ${dir} (pid ${process.pid})`);
});

it('leaves the mode of a folder that holds other things, and `doctor` warns of it', async () => {
  const dir = tempFolder();
  writeFileSync(join(dir, 'notes.txt'), '');
  chmodSync(dir, 0o755);
  await ClaimedFolder.claim(dir);
  expect(modeOf(dir)).toBe(0o755);
  const findings = await inspectInstallation(dir);
  expect(findings.map(({ check }) => check)).toEqual(['data folder', 'credentials', 'postgres', 'nats-server', 'disk']);
  expect(findings.slice(0, 2)).toMatchObject([
    { level: 'warning', fix: expect.stringMatching('chmod 700') },
    { level: 'ok' },
  ]);
});

it("refuses a folder with someone else's database", async () => {
  const dir = tempFolder();
  mkdirSync(join(dir, 'postgres'));
  await expect(ClaimedFolder.claim(dir)).rejects.toThrow('no installation.json');
});

it('names a damaged credentials file, without quoting or replacing it', async () => {
  const file = join(tempFolder(), 'installation.json');
  writeFileSync(file, 'hunter2');
  await expect(ClaimedFolder.claim(join(file, '..'))).rejects.toThrow(`${file} is damaged: it is not JSON.`);
  expect(readFileSync(file, 'utf8')).toBe('hunter2');
});

it("ends an earlier holder's process", async () => {
  const { dir, child } = await withLeftover();
  await ClaimedFolder.claim(dir);
  expect(await child.ended).toBe('SIGINT');
});

it('spares a process that merely has a recorded pid', async () => {
  const { dir, child } = await withLeftover();
  const file = join(dir, 'processes.json');
  const { nats } = JSON.parse(readFileSync(file, 'utf8'));
  writeFileSync(file, JSON.stringify({ nats: { ...nats, identity: `${nats.identity}0` } }));
  await ClaimedFolder.claim(dir);
  expect(isRunning(child.process.pid)).toBe(true);
  await child.stop('SIGKILL', 0);
});

it('spares the processes of the folder that it was copied from', async () => {
  const { dir, child } = await withLeftover();
  const copy = tempFolder();
  cpSync(dir, copy, { recursive: true });
  await ClaimedFolder.claim(copy);
  expect(isRunning(child.process.pid)).toBe(true);
  await child.stop('SIGKILL', 0);
});
