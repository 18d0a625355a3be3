import { Document, isScalar, type YAMLMap } from 'yaml';
import { Refusal } from '#libs/contracts';
import { checkDocument } from '#libs/manifest';
import { splitInput } from './command';
import { type Job, type Line, onOneLine, readLines } from './lines';
import type { Machine } from './machine';
import { nameFor } from './name';
import { type Owner, ownerByContent, splitUser } from './owner';
import { draftRunbook } from './runbook';

const AS_UNDER_CRON = new Map([
  ['max_runtime_seconds', 'Cron has no time limit, and this is the longest. Lower it, so that a hang is noticed.'],
  ['overlap', 'Cron starts a run while the last is still going. `skip` would not.'],
  ['catch_up', 'Cron never makes up a slot that it missed while down. `latest` would.'],
]);

/** Where the runbooks will go. */
export interface Folder {
  /** The text of `NAME.yaml`, if it is there. */
  textOf(name: string): string | undefined;
  /** The names of the runners in its files. */
  runners: string[];
}

interface Runbook {
  name: string;
  /** Null if the folder has this line's runbook already. */
  text: string | null;
}

interface LeftOut {
  line: number;
  text: string;
  reason: string;
  /** The line has a mistake, and is not merely of a kind that Midwatch has no place for. */
  faulty: boolean;
}

interface Conversion {
  runbooks: Runbook[];
  leftOut: LeftOut[];
  notes: string[];
}

/** Turns each job of a crontab into a valid runbook, or says why not. With no `owner`, the lines must tell. */
export function convertCrontab(text: string, given: Owner | undefined, folder: Folder, machine: Machine): Conversion {
  const { jobs, unreadable } = readLines(text);
  const owner = given ?? ownerByContent(jobs, machine);
  const runbooks = new Map<string, Runbook>();
  const notes = new Set(
    !given && owner.system ? ["Each line's first word after the schedule was read as its user."] : [],
  );
  const leftOut = unreadable.map((line) =>
    leave(line, 'It is neither NAME=value nor five time fields and a command. A job must be on one line.'),
  );

  const convert = (job: Job): void => {
    const split = owner.system ? splitUser(job.rest) : { user: owner.user, command: job.rest };
    if (!split)
      throw new Refusal('invalid', 'It needs a user and then a command. If no line has one, pass --user NAME.');
    const draft = draftRunbook(job, split.user, split.command, machine);
    const checked = checkDocument(JSON.parse(JSON.stringify({ runner: 'job', ...draft.keys })), undefined);
    const [fault] = checked.kind === 'faulty' ? checked.faults : [];
    if (fault) throw new Refusal('invalid', `${fault.field}: ${fault.message} ${fault.fix}`);

    const origin = onOneLine(`From the crontab of ${split.user ?? 'a user'}: ${job.schedule} ${split.command}`);
    const { name, isNew } = freeName(nameFor(splitInput(split.command).command), origin, runbooks, folder);
    runbooks.set(name, { name, text: isNew ? asYaml({ runner: name, ...draft.keys }, origin) : null });
    for (const note of draft.notes) notes.add(note);
  };

  for (const job of jobs) {
    try {
      if (job.schedule.toLowerCase() !== '@reboot') convert(job);
      else leftOut.push(leave(job, '@reboot is no schedule. Leave it in cron, or use a service manager.', false));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      leftOut.push(leave(job, error.message));
    }
  }
  return { runbooks: [...runbooks.values()], leftOut: leftOut.sort((a, b) => a.line - b.line), notes: [...notes] };
}

function leave({ number, text }: Line, reason: string, faulty = true): LeftOut {
  return { line: number, text, reason, faulty };
}

/** A file's first line says where it came from, so converting a crontab again doubles no job. */
function freeName(
  base: string,
  origin: string,
  given: ReadonlyMap<string, Runbook>,
  folder: Folder,
): { name: string; isNew: boolean } {
  for (let number = 1; ; number++) {
    const name = number === 1 ? base : `${base}-${number}`;
    if (given.has(name)) continue;
    const there = folder.textOf(name);
    if (there?.split(/\r?\n/).includes(`# ${origin}`)) return { name, isNew: false };
    if (there === undefined && !folder.runners.includes(name)) return { name, isNew: true };
  }
}

function asYaml(body: Record<string, unknown>, origin: string): string {
  const document = new Document(body);
  for (const { key } of (document.contents as YAMLMap).items) {
    if (!isScalar(key)) continue;
    const comment = AS_UNDER_CRON.get(String(key.value));
    if (comment) key.commentBefore = ` ${comment}`;
  }
  return `# ${origin}\n${document.toString({ lineWidth: 0, singleQuote: true })}`;
}
