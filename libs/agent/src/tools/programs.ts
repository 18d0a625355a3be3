import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmod, mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CommandAttempt, Commands, RunningCommand } from '#libs/commands';
import type { RunnerDefinition } from '#libs/contracts';

/** What every program of one attempt has in common. */
export type Lineage = Omit<CommandAttempt, 'onOutput' | 'onProgress' | 'lent'>;

interface Program {
  argv: string[];
  /** In place of the runner's own. */
  settings: Partial<Pick<RunnerDefinition, 'cwd' | 'env' | 'env_file'>>;
  variables?: Record<string, string>;
  /** The paths that become its stdin and stdout. */
  pipes?: [string, string];
  onOutput(text: string): void;
}

/** A skill's scripts and servers. They run as commands do, so they and their descendants die with the attempt. */
export class Programs {
  private readonly running = new Set<RunningCommand>();
  private readonly cleanUps: (() => unknown)[] = [];

  constructor(
    private readonly commands: Commands,
    private readonly lineage: Lineage,
    private readonly signal: AbortSignal,
  ) {}

  start({ argv, settings, variables, pipes, ...program }: Program): RunningCommand {
    this.signal.throwIfAborted();
    const { definition, leaseLeftMs } = this.lineage;
    // Each word travels in a variable, so neither the shell nor the filling in of secrets ever reads it.
    const words = [...argv, ...(pipes ?? [])].map((word, index) => [`MIDWATCH_WORD_${index}`, word] as const);
    const names = words.map(([name]) => name);
    const quoted = names.map((name) => `"$${name}"`);
    const redirect = pipes ? `exec <${quoted.at(-2)} >${quoted.at(-1)}; ` : '';
    const entrypoint = `${redirect}set -- ${quoted.slice(0, argv.length).join(' ')}; unset ${names.join(' ')}; exec "$@"`;
    const command = this.commands.start({
      ...this.lineage,
      definition: { ...definition, cwd: definition.cwd ?? '/', ...settings, entrypoint, shell: '/bin/sh' },
      lent: { ...(definition.cwd && { MIDWATCH_CWD: definition.cwd }), ...variables, ...Object.fromEntries(words) },
      onOutput: ({ text }) => program.onOutput(text),
      onProgress: () => undefined,
    });
    // A frozen executor extends nothing, and the helper then kills the program.
    const renewal = setInterval(() => command.extendLease(leaseLeftMs), leaseLeftMs / 8);
    const kill = (): void => command.kill();
    const signal = AbortSignal.any([this.signal]);
    signal.addEventListener('abort', kill);
    this.running.add(command);
    void command.done.then(() => {
      clearInterval(renewal);
      signal.removeEventListener('abort', kill);
      this.running.delete(command);
    });
    return command;
  }

  /** A new folder that the runner's `user` can enter and cannot list. It goes when the attempt or the executor ends. */
  async folder(): Promise<string> {
    const path = await mkdtemp(join(tmpdir(), 'midwatch-skill-'));
    const sweeper = spawn('/bin/sh', ['-c', 'read _; rm -rf "$0"', path], {
      detached: true,
      env: { PATH: process.env.PATH },
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    const swept = once(sweeper, 'exit').catch(() => undefined);
    sweeper.stdin.on('error', () => undefined);
    this.cleanUps.push(() => sweeper.stdin.end() && swept);
    await chmod(path, 0o711);
    return path;
  }

  /** Resolves once all are dead and their folders are gone. */
  async close(): Promise<void> {
    for (const command of this.running) command.kill();
    await Promise.all([...this.running].map(({ done }) => done));
    await Promise.all(this.cleanUps.map((cleanUp) => cleanUp()));
  }
}
