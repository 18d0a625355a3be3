import { execFile } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { loadEmbedded } from '#libs/embedded';
import { tempFolder } from './temp-folder';

/**
 * A data folder for a new installation. Under Jest it holds a copy of an empty PostgreSQL cluster, which costs a
 * fraction of `initdb`. Only that cluster's password is shared with other folders.
 */
export async function dataFolder(): Promise<string> {
  const dir = tempFolder();
  if (!process.env.TEST_TEMPLATES) return dir;
  const { readStored } = await loadEmbedded();
  const template = await templateIn(process.env.TEST_TEMPLATES);
  await promisify(execFile)('cp', ['-Rp', join(template, 'postgres'), dir]);

  const random = (): string => randomBytes(32).toString('hex');
  const own = { secret: random(), token: `mw_${random()}`, nats_password: random(), feed_password: random() };
  writeFileSync(join(dir, 'installation.json'), JSON.stringify({ ...readStored(template), ...own }), { mode: 0o600 });
  return dir;
}

/** Workers that find none each make one, and the first to finish provides it. */
async function templateIn(shared: string): Promise<string> {
  const template = join(shared, 'data');
  if (existsSync(template)) return template;
  const { ClaimedFolder, preparePostgres } = await loadEmbedded();
  const draft = await ClaimedFolder.claim(mkdtempSync(`${template}-`));
  await preparePostgres(draft, { env: process.env, say: (line) => process.stderr.write(`${line}\n`) });
  draft.release();
  try {
    renameSync(draft.dir, template);
  } catch (error) {
    if (!existsSync(template)) throw error;
  }
  return template;
}
