import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { failingRunners, unstartedBy } from '#libs/checks';
import { Database, EventLog } from '#libs/event-log';
import { isFailing, judgeStart, recordCheck, type Verdict } from '#libs/health';
import { Loops, wholeNumberVariable } from '#libs/platform';
import { Presence } from './presence';

const LONGEST_SLEEP_MS = 15_000;

/** Finds due runs that have not started. It looks at every pool, since one that nobody serves has no checker either. */
@Injectable()
export class StartWatch implements OnApplicationBootstrap {
  private readonly limitMs = wholeNumberVariable('MIDWATCH_START_LIMIT_MS', 300_000, 500, 86_400_000);

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
    private readonly presence: Presence,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('start watch', () => this.sweep().then(() => Math.min(this.limitMs / 4, LONGEST_SLEEP_MS)));
  }

  async judge(runner: string): Promise<Verdict> {
    const late = await this.late();
    return judgeStart(this.limitMs, late.get(runner), await this.presence.clock());
  }

  private late(): ReturnType<typeof unstartedBy> {
    return unstartedBy(this.database, new Date(Date.now() - this.limitMs - 1));
  }

  private async sweep(): Promise<void> {
    const began = Date.now();
    const [late, failing] = await Promise.all([this.late(), failingRunners(this.database)]);
    const clock = await this.presence.clock();
    const wereLate = [...failing].filter(([, health]) => isFailing(health, 'liveness', 'start')).map(([name]) => name);
    const check = { layer: 'liveness', only: 'start', began, repeatAfterMs: this.limitMs } as const;
    await Promise.all(
      [...new Set([...late.keys(), ...wereLate])].map(async (runner) => {
        const verdict = judgeStart(this.limitMs, late.get(runner), clock);
        if (!verdict.excused) await this.log.execute(recordCheck, { ...check, runner, results: [verdict] });
      }),
    );
  }
}
