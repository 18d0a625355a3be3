// What the tests of this library share. The helper process runs from the build.
import { chmodSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Heartbeat, Progress, RunnerDefinition } from '#libs/contracts';
import { Commands, type CommandAttempt, type CommandOutcome, type OutputChunk, type RunningCommand } from '../src';
import { HAS_PROC, readStat, readTableFromPs } from '../src/processes/table';

type Overrides = Partial<RunnerDefinition> & { attempt?: Partial<CommandAttempt> };

interface Job extends RunningCommand {
  chunks: OutputChunk[];
  updates: { progress: Progress; heartbeat: Heartbeat | null }[];
  text(): string;
  /** Waits for the output to match, and gives the first group. */
  printed(pattern: RegExp): Promise<string>;
  /** Waits for a line `pid N`. */
  pid(): Promise<number>;
}

/** A `Commands` with folders of its own. */
export class Sandbox {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'commands-test-')));
  readonly temp = join(this.root, 'temp');
  readonly commands: Commands;

  constructor(graceMs = 60_000) {
    mkdirSync(this.temp);
    for (const folder of [this.root, this.temp]) chmodSync(folder, 0o755);
    this.commands = new Commands({ graceMs, folder: this.temp });
  }

  start(entrypoint: string, { attempt, ...definition }: Overrides = {}): Job {
    const chunks: Job['chunks'] = [];
    const updates: Job['updates'] = [];
    const running = this.commands.start({
      ...attemptOf({ entrypoint, cwd: this.root, ...definition }),
      onOutput: (chunk) => chunks.push(chunk),
      onProgress: (progress, heartbeat) => updates.push({ progress, heartbeat }),
      ...attempt,
    });
    const text = (): string => chunks.map((chunk) => chunk.text).join('');
    const printed = async (pattern: RegExp): Promise<string> => (await until(() => pattern.exec(text())))[1] ?? '';
    return { ...running, chunks, updates, text, printed, pid: async () => Number(await printed(/pid (\d+)\n/)) };
  }

  async run(entrypoint: string, overrides?: Overrides): Promise<CommandOutcome & { text: string }> {
    const job = this.start(entrypoint, overrides);
    return { ...(await job.done), text: job.text() };
  }

  async close(): Promise<void> {
    await this.commands.close();
    rmSync(this.root, { recursive: true, force: true });
  }
}

export function attemptOf(definition: Partial<RunnerDefinition>): Omit<CommandAttempt, 'onOutput' | 'onProgress'> {
  return {
    definition: {
      runner: 'job',
      timezone: 'UTC',
      catch_up: 'latest',
      pool: 'default',
      max_runtime_seconds: 300,
      retry_lost: false,
      time_bounded: true,
      shell: 'bash -o pipefail',
      alerts: { page_within: 3600, stopped_after: 3 },
      ...definition,
    },
    runId: 'run_1',
    attempt: 2,
    promptVersion: 'v7',
    idempotencyKey: 'key_1',
    context: { trigger: 'manual', input: { invoice: 17 }, parent: null },
    secrets: new Map(),
    alsoMask: [],
    leaseLeftMs: 600_000,
  };
}

export async function until<T>(condition: () => T): Promise<NonNullable<T>> {
  for (const giveUpAt = Date.now() + 60_000; Date.now() < giveUpAt; await delay(10)) {
    const value = condition();
    if (value) return value;
  }
  throw new Error(`Never came true: ${condition.toString()}`);
}

export function isAlive(pid: number): boolean {
  return HAS_PROC ? readStat(pid)?.alive === true : readTableFromPs().has(pid);
}

/** Shell text that waits for the test to create a file. */
export function waitFor(file: string): string {
  return `until [ -e ${file} ]; do sleep 0.02; done`;
}

/** Shell text that appends a report line. */
export function report(line: object): string {
  return `echo '${JSON.stringify(line)}' >> "$MIDWATCH_REPORT"`;
}
