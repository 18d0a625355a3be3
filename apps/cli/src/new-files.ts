import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '#libs/contracts';
import { EXIT, Failure } from './failure';
import { forShell } from './output/text';

interface Created {
  written: string[];
  kept: string[];
}

/** Overwrites nothing. A file with no text is known to be there. */
export function createFiles(folder: string, files: [name: string, text: string | null][], mode?: number): Created {
  const written: string[] = [];
  const kept: string[] = [];
  try {
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of files) {
      const file = join(folder, name);
      (text !== null && create(file, text, mode) ? written : kept).push(file);
    }
  } catch (error) {
    throw new Failure(EXIT.failed, `Cannot write in ${folder}: ${messageOf(error)}\nName a folder that you can write.`);
  }
  return { written, kept };
}

/** `up` refuses to start twice, and `apply` needs it running. Either may be the reader's case. */
export function nextStep(folder: string): string {
  return `Next: \`midwatch apply ${forShell(folder)}\`, or \`midwatch up ${forShell(folder)}\` if Midwatch is not running yet.`;
}

export function describeFiles({ written, kept }: Created): string[] {
  return [...written.map((file) => `Wrote ${file}`), ...kept.map((file) => `Kept ${file}, which was there already`)];
}

function create(file: string, text: string, mode?: number): boolean {
  try {
    writeFileSync(file, text, { flag: 'wx', mode });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EEXIST') return false;
    throw error;
  }
}
