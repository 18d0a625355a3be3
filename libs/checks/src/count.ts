import { stat } from 'node:fs/promises';
import type { Commands } from '#libs/commands';
import { cut, LIMITS, type Counter, type RunnerDefinition } from '#libs/contracts';
import { captureCommand } from './capture';
import { callTimeoutMs, within } from './deadline';
import { readRows } from './sql';
import { causeOf, type Surroundings } from './surroundings';

/** A count may take this many times as long as a readiness call. */
const PATIENCE = 6;
const NUMBER = /^[-+]?\d+(\.\d+)?(e[-+]?\d+)?$/i;

export interface Counting {
  commands: Commands;
  definition: RunnerDefinition;
  secrets: ReadonlyMap<string, string>;
  surroundings: Surroundings;
  /** Only files that were modified since then count. Default: all of them. */
  since?: Date;
}

type Counted = { ok: true; count: number } | { ok: false; error: string };

/** Counts from outside the job, by a query, a command or a glob. */
export async function count(counter: Counter, counting: Counting): Promise<Counted> {
  try {
    return { ok: true, count: await take(counter, counting, PATIENCE * callTimeoutMs()) };
  } catch (error) {
    return { ok: false, error: causeOf(error, counting.surroundings) };
  }
}

async function take({ sql, database, command, files }: Counter, counting: Counting, ms: number): Promise<number> {
  const { commands, definition, secrets, surroundings, since } = counting;
  if (files !== undefined) return within(ms, (signal) => countFiles(files, since, signal));
  if (command !== undefined) {
    const captured = await captureCommand(commands, definition, command, secrets, ms);
    if (!captured.ok) throw new Error(`the command failed: ${captured.error}`);
    return numberIn(captured.stdout, 'the command printed', surroundings);
  }
  const url = database ?? definition.state_store;
  if (sql === undefined || url === undefined) throw new Error('it needs `sql` with a database, `command` or `files`');
  const rows = await readRows(url, sql, surroundings, ms);
  const [row = [0]] = rows;
  if (rows.length > 1 || row.length !== 1) {
    throw new Error(`the query gave ${rows.length} rows of ${row.length} columns; expected one number, as count(*)`);
  }
  // A sum over no rows is null.
  const value = row[0] ?? 0;
  return numberIn(typeof value === 'string' ? value : JSON.stringify(value), 'the query gave', surroundings);
}

function numberIn(text: string, source: string, surroundings: Surroundings): number {
  const trimmed = text.trim();
  if (NUMBER.test(trimmed) && Number.isFinite(Number(trimmed))) return Number(trimmed);
  // Masked before it is cut short, which could halve a secret.
  const shown = cut(surroundings.mask(trimmed.slice(0, 2 * LIMITS.secretBytes)), 80);
  throw new Error(`${source} ${JSON.stringify(shown)}; expected one number`);
}

async function countFiles(pattern: string, since: Date | undefined, signal: AbortSignal): Promise<number> {
  const { glob } = await import('tinyglobby');
  const paths = await glob(pattern, { absolute: true, cwd: '/', expandDirectories: false, signal });
  if (paths.length > LIMITS.folderEntries) {
    throw new Error(`it matches more than ${LIMITS.folderEntries} files. Narrow the pattern.`);
  }
  if (!since) return paths.length;
  let recent = 0;
  for (const path of paths) {
    signal.throwIfAborted();
    const file = await stat(path).catch(() => undefined);
    if (file && file.mtime >= since) recent++;
  }
  return recent;
}
