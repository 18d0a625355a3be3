import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { RunnerDefinition } from '#libs/contracts';
import { EventLog } from '#libs/event-log';
import { observeFlag } from '#libs/runs';
import { Lookout } from './lookout';

const POLL_MS = 3000;

/** Polls a kill switch during a run. A tripped flag goes into the log, where the lease keeper finds it like any kill. */
@Injectable()
export class FlagWatch {
  constructor(
    private readonly lookout: Lookout,
    private readonly log: EventLog,
  ) {}

  async during<T>(definition: RunnerDefinition, work: Promise<T>): Promise<T> {
    if (definition.kill_switch === undefined) return work;
    const ending = new AbortController();
    this.watch(definition, ending.signal).catch(() => undefined);
    return work.finally(() => ending.abort());
  }

  private async watch(definition: RunnerDefinition, signal: AbortSignal): Promise<void> {
    for (;;) {
      await delay(POLL_MS, undefined, { signal });
      await this.poll(definition).catch(() => undefined);
    }
  }

  private async poll(definition: RunnerDefinition): Promise<void> {
    if (await this.lookout.isFlagTripped(definition))
      await this.log.execute(observeFlag, { runner: definition.runner, tripped: true });
  }
}
