import { Injectable, type OnApplicationBootstrap } from '@nestjs/common';
import { ANY_CHECKER, checkerOf, currentRunbooks, failingRunners, silenceLimitMs } from '#libs/checks';
import type { RunnerDefinition } from '#libs/contracts';
import { Database, EventLog, lastContact } from '#libs/event-log';
import { isFailing, readRoster, recordCheck, silentChecker } from '#libs/health';
import { Attendance, Loops } from '#libs/platform';

/** A silent checker's runners are reported again after this many times the limit. */
const REPEAT_AFTER = 5;

/** A runner that needs some checker to be in contact. */
interface Dependant {
  pool: string;
  contact: string;
  /** When this gateway first knew of it. */
  since: number;
}

/** Notices a silent checker, which cannot report itself. */
@Injectable()
export class CheckerWatch implements OnApplicationBootstrap {
  private readonly limitMs = silenceLimitMs();
  private readonly attendance = new Attendance(this.limitMs * 0.75);
  private dependants = new Map<string, Dependant>();
  private runbooks: string | undefined;

  constructor(
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('checker watch', () => this.look().then(() => this.limitMs / 4));
  }

  private async look(): Promise<void> {
    await this.refresh();
    const began = Date.now();
    const heard = new Map<string, number | undefined>();
    for (const { contact } of this.dependants.values()) {
      if (!heard.has(contact)) heard.set(contact, (await lastContact(this.database, contact))?.getTime());
    }
    const failing = await failingRunners(this.database);
    // After an outage that this process shared, a checker gets the whole limit to come back.
    const atWorkSince = this.attendance.look(Date.now());

    const check = { layer: 'liveness', only: 'checker', began, repeatAfterMs: REPEAT_AFTER * this.limitMs } as const;
    const recorded: Promise<unknown>[] = [];
    const silent = new Set<string>();
    for (const [runner, { pool, contact, since }] of this.dependants) {
      const at = heard.get(contact);
      // An installation may do without checkers, until a runner asks for one.
      if (at === undefined ? contact === ANY_CHECKER : began - at <= this.limitMs) continue;
      silent.add(runner);
      if (began - Math.max(since, atWorkSince) <= this.limitMs) continue;
      recorded.push(this.log.execute(recordCheck, { ...check, runner, results: [silentChecker(pool, at, began)] }));
    }
    for (const [runner, health] of failing) {
      if (silent.has(runner) || !isFailing(health, 'liveness', 'checker')) continue;
      recorded.push(this.log.execute(recordCheck, { ...check, runner, results: [] }));
    }
    await Promise.all(recorded);
  }

  private async refresh(): Promise<void> {
    const { runbooks } = await this.log.query(readRoster);
    if (runbooks === this.runbooks) return;
    const dependants = new Map<string, Dependant>();
    for (const { definition } of await currentRunbooks(this.database)) {
      const contact = contactFor(definition);
      if (contact === undefined) continue;
      const known = this.dependants.get(definition.runner);
      const since = known?.contact === contact ? known.since : Date.now();
      dependants.set(definition.runner, { pool: definition.pool, contact, since });
    }
    this.dependants = dependants;
    this.runbooks = runbooks;
  }
}

/** Any checker sees a late start, while the other checks need one in the runner's pool. */
function contactFor({ health, reconcile, schedule, external, pool }: RunnerDefinition): string | undefined {
  if (health ?? reconcile) return checkerOf(pool);
  return schedule === undefined || external ? undefined : ANY_CHECKER;
}
