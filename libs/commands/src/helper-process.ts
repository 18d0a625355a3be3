import { spawn, type ChildProcess } from 'node:child_process';
import { urlPasswords } from './launch';
import { clearWorkspace, newWorkspace } from './processes/workspace';
import type { Order, Update } from './protocol';

// Node cannot set a resource limit, so a shell sets the mark. Dash calls this limit -w, and bash -x.
const SET_MARK = '{ ulimit -S -w "$0" || ulimit -S -x "$0"; } 2>/dev/null; exec "$@"';
// The package's own import map finds the built helper, from the sources as well as from the build.
const LOAD = "require(require.resolve('#libs/commands').replace(/index.js$/, 'helper/main.js'))";

/** The executor's end of one helper process. */
export class HelperProcess {
  /** Resolves once it has ended, and its commands and their files are gone. */
  readonly gone: Promise<void>;
  private readonly child: ChildProcess;
  private secrets: readonly string[] = [];

  constructor(folder: string, receive: (update: Update) => void) {
    const workspace = newWorkspace(folder);
    // The time of a fork grows with the heap, so the young generation is kept small.
    const node = [process.execPath, '--max-semi-space-size=1', '-e', LOAD, JSON.stringify(workspace)];
    this.child = spawn('/bin/sh', ['-c', SET_MARK, workspace.mark, ...node], {
      cwd: __dirname,
      env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? '/usr/local/bin'}` },
      // In a session of its own, out of reach of signals to the executor's process group.
      detached: true,
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.child.on('message', receive);
    this.gone = new Promise((resolve) => this.child.on('close', resolve).on('error', resolve)).then(() =>
      clearWorkspace(workspace),
    );
  }

  get alive(): boolean {
    return this.child.connected;
  }

  /** An order to a dead helper is dropped: `gone` ends its attempts. */
  send(order: Order): void {
    if (this.alive) this.child.send(order, () => undefined);
  }

  /** Sets what is masked in the attempts that start from now on. Only a change is sent. */
  shareSecrets(values: readonly string[]): void {
    if (values.length === this.secrets.length && values.every((value, index) => value === this.secrets[index])) return;
    this.secrets = values;
    this.send({ type: 'secrets', values: [...values, ...values.flatMap(urlPasswords)] });
  }
}
