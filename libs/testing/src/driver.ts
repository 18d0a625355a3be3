import assert from 'node:assert';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '#libs/client';
import type { Applied, CloudEvent, FeedQuery, Run, RunStatus } from '#libs/contracts';
import { eventually } from './eventually';
import { tempFolder } from './temp-folder';

/** Shell that adds a line to the file named after the run, and then waits for `release`. */
export const HOLD = 'echo $$ >> "$MIDWATCH_RUN_ID"; until [ -e "$MIDWATCH_RUN_ID.released" ]; do sleep 0.1; done';

/** Shell that appends these lines to the run's report. */
export function report(...lines: object[]): string {
  const quoted = lines.map((line) => `'${JSON.stringify(line).replaceAll("'", `'\\''`)}'`);
  return `printf '%s\\n' ${quoted.join(' ')} >> "$MIDWATCH_REPORT"`;
}

/** The API's client, with the steps and waits that tests repeat. */
export class Driver extends Client {
  private folder: string | undefined;

  /** Where the commands that `save` defines run. */
  get dir(): string {
    return (this.folder ??= tempFolder());
  }

  /** Applies runbooks and settings. */
  save(...bodies: Record<string, unknown>[]): Promise<Applied> {
    return this.apply({ documents: bodies.map((body) => ({ file: join(this.dir, 'runbooks.yaml'), body })) });
  }

  /** Triggers a run, and gives its id. */
  async start(runner_id: string, input?: unknown): Promise<string> {
    return (await this.trigger({ runner_id, input })).run_id;
  }

  /** Triggers a run, and waits for its end. */
  async finish(runner: string, input?: unknown): Promise<Run> {
    return this.ended(await this.start(runner, input));
  }

  ended(runId: string): Promise<Run> {
    return this.when(runId, (run) => run.ended_at !== null);
  }

  reaches(runId: string, status: RunStatus): Promise<Run> {
    return this.when(runId, (run) => run.status === status);
  }

  /** Waits until a runner has this many runs that pass `wanted`, and gives all of its runs, oldest first. */
  hasRuns(runner: string, count: number, wanted: (run: Run) => boolean = () => true): Promise<Run[]> {
    return eventually(async () => {
      const runs = await this.history(runner);
      assert(runs.filter(wanted).length >= count, `${runner} has only ${JSON.stringify(runs.map(outline))}`);
      return runs;
    });
  }

  /** Stops a runner's schedule, waits for its runs to end, and gives them, oldest first. */
  async settle(runner: string): Promise<Run[]> {
    await eventually(() => this.pause(runner));
    return eventually(async () => {
      const runs = await this.history(runner);
      assert.deepEqual(runs.filter((run) => run.ended_at === null).map(outline), []);
      return runs;
    });
  }

  /** A runner's runs, oldest first. */
  async history(runner: string): Promise<Run[]> {
    return (await this.runs({ runner })).reverse();
  }

  /** Events, oldest first. */
  async log(filter?: FeedQuery): Promise<CloudEvent[]> {
    return (await this.events(filter)).reverse();
  }

  /** All that a run has printed. */
  async printed(runId: string, cursor?: string): Promise<string> {
    const { text, more, cursor: next } = await this.output(runId, cursor);
    return more ? text + (await this.printed(runId, next)) : text;
  }

  /** The lines of a file that commands write. */
  lines(name: string): string[] {
    const file = join(this.dir, name);
    return existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  }

  /** Waits until this attempt of a run is in `HOLD`, and gives its shell's pid. */
  held(runId: string, attempt = 1): Promise<number> {
    return eventually(() => {
      const pid = this.lines(runId)[attempt - 1];
      assert(pid, `Attempt ${attempt} of ${runId} has not started.`);
      return Number(pid);
    });
  }

  release(runId: string): void {
    writeFileSync(join(this.dir, `${runId}.released`), '');
  }

  private when(runId: string, wanted: (run: Run) => boolean): Promise<Run> {
    return eventually(async () => {
      const run = await this.run(runId);
      assert(wanted(run), `The run is ${JSON.stringify(run)}`);
      return run;
    });
  }
}

function outline({ run_id, slot, status, error }: Run): string {
  return [slot ?? run_id, status, error ?? []].flat().join(' ');
}
