import { setTimeout as delay } from 'node:timers/promises';
import { type Client, Unreachable } from '#libs/client';
import type { Run } from '#libs/contracts';
import { clientFor } from './connection';
import type { Options } from './options';
import { note } from './output/streams';

const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 250;
const PATIENCE_MINUTES = 10;

export function isOver(run: Run): boolean {
  return run.status !== 'queued' && run.status !== 'running';
}

/** Stays with one run, also through a restart of Midwatch. */
export class RunWatch {
  private pauseMs = FIRST_PAUSE_MS;

  constructor(
    private client: Client,
    private readonly runId: string,
    private readonly options: Options,
  ) {}

  /** The run's output: to its end when following, else as far as it is stored. */
  async *output({ follow }: { follow: boolean }): AsyncGenerator<string, void> {
    let cursor: string | undefined;
    for (;;) {
      const stretch = await this.patiently((client) => client.output(this.runId, cursor));
      cursor = stretch.cursor;
      if (stretch.text) yield stretch.text;
      if (stretch.more) continue;
      if (stretch.ended || !follow) return;
      await this.pause();
    }
  }

  now(): Promise<Run> {
    return this.patiently((client) => client.run(this.runId));
  }

  start(): Promise<Run> {
    return this.until((run) => run.started_at !== null || isOver(run));
  }

  end(): Promise<Run> {
    return this.until(isOver);
  }

  private async until(holds: (run: Run) => boolean): Promise<Run> {
    for (;;) {
      const run = await this.now();
      if (holds(run)) return run;
      await this.pause();
    }
  }

  private async patiently<Reply>(ask: (client: Client) => Promise<Reply>): Promise<Reply> {
    let deadline: number | undefined;
    for (;;) {
      try {
        return await ask(this.client);
      } catch (error) {
        if (!(error instanceof Unreachable) || performance.now() > (deadline ?? Infinity)) throw error;
        if (deadline === undefined) note(`${error.message}\nTrying again for up to ${PATIENCE_MINUTES} minutes.`);
        deadline ??= performance.now() + PATIENCE_MINUTES * 60_000;
        await this.pause();
        // `up` may come back on another port.
        this.client = await clientFor(this.options).catch(() => this.client);
      }
    }
  }

  private async pause(): Promise<void> {
    await delay(this.pauseMs);
    this.pauseMs = Math.min(this.pauseMs * 1.25, LONGEST_PAUSE_MS);
  }
}
