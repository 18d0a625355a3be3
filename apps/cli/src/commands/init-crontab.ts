import { createReadStream, existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { LIMITS, messageOf } from '#libs/contracts';
import { convertCrontab, type Folder, type Owner, ownerByPath, thisMachine } from '#libs/crontab';
import { loadPaths } from '#libs/manifest';
import { EXIT, Failure } from '../failure';
import { createFiles, describeFiles, nextStep } from '../new-files';
import type { Options } from '../options';
import { note, printResult } from '../output/streams';
import { count, oneLine } from '../output/text';

const AS_UNDER_CRON =
  'As under cron, runs have no time limit to speak of, may overlap, and are not made up after downtime.\n' +
  'Unlike under cron, an exit code other than 0 is a failure, which can page.';
/** A crontab is private, and may hold passwords. */
const PRIVATE = 0o600;

export interface CrontabOptions extends Options {
  system?: boolean;
  user?: string;
}

export async function initFromCrontab(source: string, folder: string, options: CrontabOptions): Promise<void> {
  const text = await readCrontab(source);
  const owner = ownerOf(source, options);
  const { runbooks, leftOut, notes } = convertCrontab(text, owner, await look(folder), thisMachine());
  if (runbooks.length + leftOut.length === 0)
    throw new Failure(
      EXIT.invalid,
      'The crontab has no jobs. Check that it is the right one, or start from `midwatch init`.',
    );

  const files = runbooks.map(({ name, text }): [string, string | null] => [`${name}.yaml`, text]);
  const created = createFiles(folder, files, PRIVATE);
  const next = `Take these jobs out of the crontab, or they run twice.\n${nextStep(folder)}`;
  const lines = runbooks.length > 0 ? [...describeFiles(created), AS_UNDER_CRON, next] : ['Wrote no runbook.'];
  printResult(options, { ...created, not_carried_over: leftOut, notes }, lines.join('\n'));

  for (const each of notes) note(`note: ${oneLine(each)}`);
  for (const { line, text, reason } of leftOut) note(`Line ${line} is not carried over: ${oneLine(text)}\n  ${reason}`);
  const faults = leftOut.filter(({ faulty }) => faulty).length;
  if (faults > 0) throw new Failure(EXIT.invalid, `Mend ${count(faults, 'line')}, and run this again to add the rest.`);
}

function ownerOf(source: string, { system, user }: CrontabOptions): Owner | undefined {
  if (system) return { system };
  return user ? { system: false, user } : ownerByPath(resolve(source));
}

async function look(folder: string): Promise<Folder> {
  return {
    runners: existsSync(folder) ? (await loadPaths([folder])).runners : [],
    textOf(name) {
      try {
        return readFileSync(join(folder, `${name}.yaml`), 'utf8');
      } catch {
        return existsSync(join(folder, `${name}.yaml`)) ? '' : undefined;
      }
    },
  };
}

async function readCrontab(source: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of (source === '-' ? process.stdin : createReadStream(source)) as AsyncIterable<Buffer>) {
      chunks.push(chunk);
      if ((size += chunk.length) > LIMITS.crontabBytes) break;
    }
  } catch (error) {
    const fix = 'Name one file, or pipe it: crontab -l | midwatch init --crontab -';
    throw new Failure(EXIT.invalid, `Cannot read ${source}: ${messageOf(error)}\n${fix}`);
  }
  if (size > LIMITS.crontabBytes) {
    throw new Failure(EXIT.invalid, `The crontab is larger than ${LIMITS.crontabBytes / 1024} KiB. Split it.`);
  }
  const text = new TextDecoder().decode(Buffer.concat(chunks));
  if (/[\0\uFFFD]/.test(text)) throw new Failure(EXIT.invalid, 'The crontab is not UTF-8 text. Save it as UTF-8.');
  return text;
}
