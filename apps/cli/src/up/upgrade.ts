import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '#libs/contracts';
import type { ClaimedFolder } from '#libs/embedded';
import { appliedMigrations, openSession, pendingMigrations, unknownMigration } from '#libs/event-log';
import { note } from '../output/streams';
import { forShell } from '../output/text';

const BACKUPS = 'backups';

/** Comes before any service, since the first of them migrates. It backs up an older schema, and refuses a newer one. */
export async function prepareUpgrade(folder: ClaimedFolder, url: string, signal: AbortSignal): Promise<void> {
  const session = await openSession(url, 'midwatch upgrade');
  const applied = await appliedMigrations(session).finally(() => session.end());
  const backups = join(folder.dir, BACKUPS);
  const unknown = unknownMigration(applied);
  if (unknown !== undefined) {
    const file = await newestUsable(backups);
    const goBack = file
      ? `To go back, and lose what has happened since the upgrade: \`midwatch restore ${forShell(file)} --data NEW_DIR\`.`
      : `To go back, restore a backup from before the upgrade: ${backups} has none.`;
    throw new Error(
      `${folder.dir} was migrated by a newer Midwatch (${unknown}). Run that version or a later one.\n${goBack}`,
    );
  }

  const [first] = pendingMigrations(applied);
  if (first === undefined || applied.length === 0) return;
  // A migration that keeps failing takes the same name each time, and so does not fill the disk.
  const file = join(backups, `before-${first}.backup`);
  note(`This version changes the database, so it is backed up first, to ${file}`);
  try {
    mkdirSync(backups, { recursive: true, mode: 0o700 });
    const { secret, token, feed_password } = folder.stored;
    await (await import('#libs/backups')).takeBackup(url, { secret, token, feed_password }, file, signal);
  } catch (cause) {
    throw new Error(`Nothing was migrated, since the backup failed: ${messageOf(cause)}`, { cause });
  }
}

async function newestUsable(backups: string): Promise<string | undefined> {
  const { readHeader } = await import('#libs/backups');
  let newest: { file: string; taken_at: string } | undefined;
  for (const name of existsSync(backups) ? readdirSync(backups) : []) {
    const file = join(backups, name);
    const header = name.endsWith('.backup') ? await readHeader(file).catch(() => undefined) : undefined;
    if (header && unknownMigration(header.migrations) === undefined && header.taken_at > (newest?.taken_at ?? ''))
      newest = { file, taken_at: header.taken_at };
  }
  return newest?.file;
}
