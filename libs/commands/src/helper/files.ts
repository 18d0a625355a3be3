import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { removeTree } from '../processes/remove-tree';
import type { Account } from '../protocol';

const PIPES_AT_ONCE = 16;

export interface AttemptFiles {
  folder: string;
  context: string;
  report: string;
  /** Open for reading. The caller closes it. */
  reportDescriptor: number;
}

/** The files in the helper's workspace. */
export class Files {
  private idlePipes: string[] = [];
  private count = 0;

  constructor(private readonly path: string) {}

  /** A folder that is private to the attempt's user. */
  create(contextJson: string, account: Account | undefined): AttemptFiles {
    this.ensureWorkspace();
    const folder = `${this.path}/${++this.count}`;
    const context = `${folder}/context.json`;
    const report = `${folder}/report.jsonl`;
    fs.mkdirSync(folder, 0o700);
    try {
      fs.writeFileSync(context, contextJson, { mode: 0o600 });
      const reportDescriptor = fs.openSync(report, fs.constants.O_RDONLY | fs.constants.O_CREAT, 0o600);
      // The folder last: from then on, that user can put links in it.
      if (account) for (const path of [context, report, folder]) fs.chownSync(path, account.uid, account.gid);
      return { folder, context, report, reportDescriptor };
    } catch (error) {
      void removeTree(folder);
      throw error;
    }
  }

  async remove({ folder, context, report }: AttemptFiles): Promise<void> {
    try {
      fs.unlinkSync(context);
      fs.unlinkSync(report);
      fs.rmdirSync(folder);
    } catch {
      // The job has changed the folder.
      await removeTree(folder);
    }
  }

  /** Node cannot make a named pipe, so they are made in batches and used again. */
  takePipe(): string {
    for (let path; (path = this.idlePipes.pop());) if (fs.existsSync(path)) return path;
    const paths = Array.from({ length: PIPES_AT_ONCE }, () => `${this.path}/${++this.count}.pipe`);
    execFileSync('mkfifo', ['-m', '600', ...paths], { stdio: ['ignore', 'ignore', 'pipe'] });
    this.idlePipes = paths;
    return this.takePipe();
  }

  returnPipe(path: string, reusable: boolean): void {
    if (reusable) this.idlePipes.push(path);
    else fs.rmSync(path, { force: true });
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
