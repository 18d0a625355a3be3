import assert from 'node:assert';
import { appendFileSync } from 'node:fs';
import type { Child } from '#libs/embedded';
import { eventually, launchCli } from '#libs/testing';

/** One of Midwatch's processes, through all the times that it is killed and started again. */
export class Member {
  /** Where it listens, while it does. */
  port: number | undefined;
  /** How it ended, each time that nobody had killed it. */
  readonly deaths: string[] = [];
  private child: Child | undefined;

  constructor(
    private readonly args: string[],
    private readonly env: NodeJS.ProcessEnv,
    private readonly logFile: string,
  ) {}

  /** Waits until it listens, but not for its health: its servers may be away. */
  async start(): Promise<void> {
    const { child, printed } = await launchCli(this.args, { env: this.env });
    this.child = child;
    child.process.stderr?.on('data', (text: string) => appendFileSync(this.logFile, text));
    void child.ended.then((how) => {
      if (this.child !== child) return;
      this.deaths.push(`${how}: ${printed.all.slice(-1000)}`);
      this.child = this.port = undefined;
    });
    if (this.args[0] !== 'serve') return;
    await eventually(() => {
      if (this.child !== child) return;
      const port = /started at http:\/\/127\.0\.0\.1:(\d+)/.exec(printed.all)?.[1];
      assert(port, `midwatch ${this.args.join(' ')} does not listen:\n${printed.all}`);
      this.port = Number(port);
    });
  }

  async kill(): Promise<void> {
    const { child } = this;
    this.child = this.port = undefined;
    await child?.stop('SIGKILL', 1000);
  }

  async freeze(over: Promise<unknown>): Promise<void> {
    const process = this.child?.process;
    process?.kill('SIGSTOP');
    await over;
    process?.kill('SIGCONT');
  }
}
