import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { removeTree } from '../processes/remove-tree';
import type { Account } from '../protocol';

const PIPES_AT_ONCE = 16;
const FOLDER_MODE = 0o700;

export interface AttemptFiles {
  folder: string;
  context: string;
  report: string;
  /** Open for reading. The caller closes it. */
  reportDescriptor: number;
  /** A folder that another user has owned is not. */
  reusable: boolean;
}

/** The files in the helper's workspace. */
export class Files {
  private idlePipes: string[] = [];
  /** Emptied and used again: removing one took 1 ms on ext4, a fifth of a whole `true`. */
  private readonly idleFolders: string[] = [];
  private count = 0;

  constructor(private readonly path: string) {}

  /** A folder that is private to the attempt's user. */
  create(contextJson: string, account: Account | undefined): AttemptFiles {
    this.ensureWorkspace();
    const folder = (account ? undefined : takeExisting(this.idleFolders)) ?? this.newFolder();
    // No name comes twice, as the report's path is what an attempt's processes are known by.
    const context = `${folder}/${++this.count}.context.json`;
    const report = `${folder}/${this.count}.report.jsonl`;
    try {
      fs.writeFileSync(context, contextJson, { mode: 0o600 });
      const reportDescriptor = fs.openSync(report, fs.constants.O_RDONLY | fs.constants.O_CREAT, 0o600);
      // The folder last: from then on, that user can put links in it.
      if (account) for (const path of [context, report, folder]) fs.chownSync(path, account.uid, account.gid);
      return { folder, context, report, reportDescriptor, reusable: !account };
    } catch (error) {
      void removeTree(folder);
      throw error;
    }
  }

  async remove(files: AttemptFiles): Promise<void> {
    if (files.reusable && empty(files)) this.idleFolders.push(files.folder);
    else await removeTree(files.folder);
  }

  /** Node cannot make a named pipe, so they are made in batches and used again. */
  takePipe(): string {
    const idle = takeExisting(this.idlePipes);
    if (idle) return idle;
    const paths = Array.from({ length: PIPES_AT_ONCE }, () => `${this.path}/${++this.count}.pipe`);
    execFileSync('mkfifo', ['-m', '600', ...paths], { stdio: ['ignore', 'ignore', 'pipe'] });
    this.idlePipes = paths;
    return this.takePipe();
  }

  returnPipe(path: string, reusable: boolean): void {
    if (reusable) this.idlePipes.push(path);
    else fs.rmSync(path, { force: true });
  }

  private newFolder(): string {
    const folder = `${this.path}/${++this.count}`;
    fs.mkdirSync(folder, FOLDER_MODE);
    return folder;
  }

  /** Checked each time, as systems clean their temp folders under long-lived processes. */
  private ensureWorkspace(): void {
    const stats = fs.lstatSync(this.path, { throwIfNoEntry: false });
    if (!stats) {
      fs.mkdirSync(this.path, 0o700);
      // Other users pass through to their own attempt's folder. Set apart from mkdir, which obeys the umask.
      fs.chmodSync(this.path, 0o711);
    } else if (!stats.isDirectory() || stats.uid !== process.getuid?.()) {
      throw new Error(`${this.path} belongs to another user. Restart the executor`);
    }
  }
}

function takeExisting(paths: string[]): string | undefined {
  for (let path; (path = paths.pop());) if (fs.existsSync(path)) return path;
  return undefined;
}

/** False if the job has changed the folder. */
function empty({ folder, context, report }: AttemptFiles): boolean {
  try {
    fs.unlinkSync(context);
    fs.unlinkSync(report);
    return fs.readdirSync(folder).length === 0 && (fs.lstatSync(folder).mode & 0o777) === FOLDER_MODE;
  } catch {
    return false;
  }
}
