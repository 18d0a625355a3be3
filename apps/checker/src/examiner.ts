import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import type { Layer } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { answerCheck, checkEveryMs, isWatched, recordCheck, warnOfExpiry, type Verdict } from '#libs/health';
import { gateStream, isStopped, observeFlag, runbookStream, type Runbook } from '#libs/runs';
import { StartWatch } from './start-watch';
import { Verdicts } from './verdicts';

const LAYERS: Layer[] = ['liveness', 'readiness', 'productivity'];
const SLOWEST_FLAG_POLL_MS = 30_000;
const CREDENTIALS_EVERY_MS = 3_600_000;

/** Something that is done for one runner, again and again. */
export interface Duty {
  everyMs: number;
  perform(): Promise<unknown>;
}

/** Makes a runner's checks, and records what is news. */
@Injectable()
export class Examiner implements OnModuleDestroy {
  private stopping = false;

  constructor(
    private readonly log: EventLog,
    private readonly verdicts: Verdicts,
    private readonly starts: StartWatch,
  ) {}

  /** A count that the shutdown cuts short is no failure of the runner's. */
  onModuleDestroy(): void {
    this.stopping = true;
  }

  /** Each goes at its own pace, so a slow count delays no heartbeat's check. */
  dutiesOf(runbook: Runbook): Duty[] {
    const { runner, reconcile, kill_switch, credentials } = runbook.definition;
    const healthMs = checkEveryMs(runbook.definition);
    const duties = LAYERS.map((layer): Duty => {
      const everyMs = layer === 'readiness' && reconcile ? Math.min(healthMs, reconcile.every * 1000) : healthMs;
      return { everyMs, perform: () => this.routine(runbook, layer, everyMs) };
    });
    if (kill_switch !== undefined) {
      duties.push({ everyMs: Math.min(healthMs, SLOWEST_FLAG_POLL_MS), perform: () => this.pollFlag(runbook) });
    }
    if (credentials)
      duties.push({ everyMs: CREDENTIALS_EVERY_MS, perform: () => this.log.execute(warnOfExpiry, runner) });
    return duties;
  }

  /** Answers `midwatch check`. */
  async answer(check_id: string, runner: string): Promise<void> {
    const runbook = await this.log.query((read) => read(runbookStream, runner));
    if (!runbook) return;
    const verdicts = await Promise.all([
      this.starts.judge(runner),
      ...LAYERS.map((layer) => this.check(runbook, layer, 0)),
    ]);
    const results = verdicts.flat().map(({ excused, ...result }) => result);
    if (!this.stopping) await this.log.execute(answerCheck, { check_id, results });
  }

  /** A stopped runner's dependencies are left in peace. */
  private async routine(runbook: Runbook, layer: Layer, everyMs: number): Promise<unknown> {
    const rests = layer === 'readiness' && (await this.log.query((read) => isStopped(read, runbook.definition.runner)));
    return rests ? this.record(runbook, layer, [], Date.now(), 0) : this.check(runbook, layer, everyMs * 0.9);
  }

  private async check(runbook: Runbook, layer: Layer, repeatAfterMs: number): Promise<Verdict[]> {
    const began = Date.now();
    const verdicts = await this.verdicts[layer](runbook);
    // An incident about a runner that is not watched would never see the check that resolves it.
    if (isWatched(runbook.definition) && !verdicts.some(({ excused }) => excused)) {
      await this.record(runbook, layer, verdicts, began, repeatAfterMs);
    }
    return verdicts;
  }

  private async record(
    { definition: { runner }, revision }: Runbook,
    layer: Layer,
    results: Verdict[],
    began: number,
    repeatAfterMs: number,
  ): Promise<void> {
    if (this.stopping) return;
    const only = layer === 'liveness' ? 'heartbeat' : undefined;
    await this.log.execute(recordCheck, { runner, revision, layer, only, results, began, repeatAfterMs });
  }

  private async pollFlag({ definition, revision }: Runbook): Promise<void> {
    const { runner } = definition;
    // Asked first, so that a slow reading cannot undo what an executor has seen since.
    const wasTripped = await this.log.query((read) => read(gateStream, runner).killed.flag !== null);
    const { state } = await this.verdicts.flag(definition);
    const tripped = state === 'tripped';
    if (state === 'unreadable' || tripped === wasTripped) return;
    await this.log.execute((read) => {
      const current = read(runbookStream, runner);
      return current?.revision === revision && !current.removed ? observeFlag(read, { runner, tripped }) : [];
    }, undefined);
  }
}
