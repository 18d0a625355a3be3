import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { currentRunbooks, failingRunners } from '#libs/checks';
import { messageOf } from '#libs/contracts';
import { Database, EventLog, Outage, allStreams, dueStreams } from '#libs/event-log';
import { checkRequestStream, isWatched, readRoster, retireChecks, type Roster } from '#libs/health';
import { Installation } from '#libs/host';
import { Loops, Wakeup } from '#libs/platform';
import { gateStream, observeFlag, runbookStream, type Runbook } from '#libs/runs';
import { Examiner, type Duty } from './examiner';

const POLL_MS = 2000;
/** Between the first checks of runners that are taken on together, so that they do not all connect at once. */
const STAGGER_MS = 25;

interface Round {
  revision: number;
  ended: boolean;
  wakeups: Wakeup[];
}

/** Keeps a round of checks going for each watched runner of this checker's pools, and takes up people's requests. */
@Injectable()
export class Rounds implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly rounds = new Map<string, Round>();
  private readonly answering = new Set<string>();
  private seen: Partial<Roster> = {};
  private stopping = false;

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly loops: Loops,
    private readonly examiner: Examiner,
  ) {}

  onApplicationBootstrap(): void {
    this.loops.start('check rounds', () => this.poll().then(() => POLL_MS));
  }

  onModuleDestroy(): void {
    this.stopping = true;
    for (const runner of this.rounds.keys()) this.end(runner);
  }

  private async poll(): Promise<void> {
    const { runbooks, request } = await this.log.query(readRoster);
    if (runbooks !== this.seen.runbooks) await this.reload();
    this.seen.runbooks = runbooks;
    if (request !== this.seen.request) await this.takeRequests();
    this.seen.request = request;
  }

  private async reload(): Promise<void> {
    const ours = (await currentRunbooks(this.database)).filter(({ definition }) => this.serves(definition.pool));
    const watched = new Map(
      ours.filter(({ definition }) => isWatched(definition)).map((runbook) => [runbook.definition.runner, runbook]),
    );
    for (const [runner, { revision }] of this.rounds) if (watched.get(runner)?.revision !== revision) this.end(runner);
    let delayMs = 0;
    for (const [runner, runbook] of watched) if (!this.rounds.has(runner)) this.begin(runbook, (delayMs += STAGGER_MS));

    const failing = await failingRunners(this.database);
    await Promise.all([...failing.keys()].map((runner) => this.log.execute(retireChecks, runner)));
    await this.liftLostFlags();
  }

  /** A flag that is taken out of the runbook while it is tripped would hold its runner for good. */
  private async liftLostFlags(): Promise<void> {
    for await (const gates of allStreams(this.database, gateStream)) {
      for (const { id: runner } of gates.filter(({ state }) => state.killed.flag !== null)) {
        await this.log.execute((read) => {
          const hasFlag = read(runbookStream, runner)?.definition.kill_switch !== undefined;
          return hasFlag ? [] : observeFlag(read, { runner, tripped: false });
        }, undefined);
      }
    }
  }

  private async takeRequests(): Promise<void> {
    // The margin is for a gateway whose clock is ahead.
    for await (const requests of dueStreams(this.database, checkRequestStream, new Date(Date.now() + 86_400_000))) {
      for (const { id, state } of requests) {
        if (!state || !this.serves(state.pool) || this.answering.has(id)) continue;
        this.answering.add(id);
        this.examiner
          .answer(id, state.runner)
          .catch((error: unknown) => {
            this.seen.request = undefined;
            this.complain(state.runner, error);
          })
          .finally(() => this.answering.delete(id));
      }
    }
  }

  private begin(runbook: Runbook, delayMs: number): void {
    if (this.stopping) return;
    const { runner } = runbook.definition;
    const round: Round = { revision: runbook.revision, ended: false, wakeups: [] };
    this.rounds.set(runner, round);
    for (const duty of this.examiner.dutiesOf(runbook)) void this.repeat(runner, round, duty, delayMs);
  }

  private async repeat(runner: string, round: Round, duty: Duty, delayMs: number): Promise<void> {
    const wakeup = new Wakeup();
    round.wakeups.push(wakeup);
    await wakeup.sleep(delayMs);
    while (!round.ended) {
      const began = Date.now();
      let everyMs = duty.everyMs;
      try {
        await duty.perform();
      } catch (error) {
        everyMs = Math.min(everyMs, Date.now() - began + 5 * POLL_MS);
        this.complain(runner, error);
      }
      await wakeup.sleep(Math.max(began + everyMs - Date.now(), STAGGER_MS));
    }
  }

  private end(runner: string): void {
    const round = this.rounds.get(runner) as Round;
    this.rounds.delete(runner);
    round.ended = true;
    for (const { wake } of round.wakeups) wake();
  }

  private serves(pool: string): boolean {
    return this.installation.pools.includes(pool);
  }

  /** The loop reports an outage, once for all runners. */
  private complain(runner: string, error: unknown): void {
    const level = error instanceof Outage || this.stopping ? 'debug' : 'error';
    this.installation.logger[level](`A check of ${runner} could not be made: ${messageOf(error)}`);
  }
}
