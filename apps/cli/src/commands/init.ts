import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '#libs/contracts';
import { STARTER_FILES } from '#libs/manifest';
import { EXIT, Failure } from '../failure';
import type { Options } from '../options';
import { printResult } from '../output/streams';

export function init(folder: string, options: Options): void {
  const written: string[] = [];
  const kept: string[] = [];
  try {
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(STARTER_FILES)) {
      const file = join(folder, name);
      (create(file, text) ? written : kept).push(file);
    }
  } catch (error) {
    throw new Failure(EXIT.failed, `Cannot write in ${folder}: ${messageOf(error)}\nName a folder that you can write.`);
  }

  const lines = [
    ...written.map((file) => `Wrote ${file}`),
    ...kept.map((file) => `Kept ${file}, which was there already`),
    `Next: midwatch up ${forShell(folder)}`,
  ];
  printResult(options, { written, kept }, lines.join('\n'));
}

function create(file: string, text: string): boolean {
  try {
    writeFileSync(file, text, { flag: 'wx' });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}

function forShell(word: string): string {
  return /^[\w./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
