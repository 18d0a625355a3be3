import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { messageOf, type Fact, type Read } from '#libs/contracts';
import { Database, EventLog, serveTimers } from '#libs/event-log';
import { Installation } from '#libs/host';
import { beginWrite, outputStream, settleWrite, type RunOutputState } from '#libs/outputs';
import { Loops, tracer, wholeNumberVariable, type Loop } from '#libs/platform';
import { readRevision, readSettings, runbookStream } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import { persist } from '../persist';
import type { Write } from './write';

/** An executor hears no events, so this is how long an approval may take to be seen. */
const LONGEST_SLEEP_MS = 2000;
const SHUTDOWN_MS = 2000;
const LANES_AT_ONCE = 32;
/** The lanes with a write due, each with its next few in the order that they were staged. */
const DUE = `
  select lane, (array_agg(id order by due_at, place))[1:100] as ids from (
    select substr(name, length($1) + 2) as id, due_at, (origin ->> 'index')::integer as place,
           (origin ->> 'runner') || '/' || (state -> 'summary' ->> 'target') as lane
    from streams, cast(snapshot as jsonb) as state, jsonb_extract_path(state, 'origin') as origin
    where split_part(name, '/', 1) = $1 and due_at <= $2 and origin ->> 'pool' = any ($3)
  ) due group by lane order by min(due_at)`;

/**
 * Sends the accepted outputs of its pools' runners: intent, call, outcome. Each runner and target is a lane with one
 * call at a time, so a service that hangs holds up only its own.
 */
@Injectable()
export class OutputCourier implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly timeoutMs = wholeNumberVariable('MIDWATCH_OUTPUT_TIMEOUT_MS', 15_000, 100, 300_000);
  private readonly lanes = new Map<string, Promise<void>>();
  private loop: Loop | undefined;

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
    private readonly loops: Loops,
  ) {}

  onApplicationBootstrap(): void {
    this.loop = this.loops.start('output courier', (stopping) => this.dispatch(stopping));
  }

  async onModuleDestroy(): Promise<void> {
    await this.loop?.stop();
    await Promise.race([Promise.all(this.lanes.values()), delay(SHUTDOWN_MS, undefined, { ref: false })]);
  }

  wake(): void {
    this.loop?.wake();
  }

  private async dispatch(stopping: AbortSignal): Promise<number> {
    const waitMs = await serveTimers(this.database, outputStream, async (now) => {
      const values = [outputStream.name, now, this.installation.pools];
      for (const { lane, ids } of await this.database.query<{ lane: string; ids: string[] }>(DUE, values)) {
        if (!this.lanes.has(lane) && this.lanes.size < LANES_AT_ONCE) this.open(lane, ids, stopping);
      }
    });
    return Math.min(waitMs, LONGEST_SLEEP_MS);
  }

  private open(lane: string, ids: string[], stopping: AbortSignal): void {
    const work = async (): Promise<void> => {
      for (const id of ids) {
        if (stopping.aborted) return;
        const rest = await this.deliver(id);
        if (rest > 0) await delay(rest, undefined, { signal: stopping }).catch(() => undefined);
      }
      this.wake();
    };
    const done = work()
      // Its timers are still set, so they come round again.
      .catch((error: unknown) => this.installation.logger.warn(`Outputs of ${lane} are held up: ${messageOf(error)}`))
      .finally(() => this.lanes.delete(lane));
    this.lanes.set(lane, done);
  }

  /** Resolves to how long the lane must rest. */
  private async deliver(output_id: string): Promise<number> {
    // Whatever can fail without a call comes before the intent, so that it leaves no doubt behind.
    const [{ write, patienceFor, restAfter }, secrets] = await Promise.all([import('./write'), this.secrets.values()]);
    const output = await this.log.query((read) => read(outputStream, output_id));
    if (!output) return 0;
    const reply = (read: Read, [event]: Fact[]): Write | undefined =>
      event?.type === 'output.attempted' ? writeOf(read, output_id) : undefined;
    const patienceMs = patienceFor(output.summary.target, this.timeoutMs);
    const intent = await this.log.execute(beginWrite, { output_id, patienceMs }, { reply });
    if (!intent) return 0;
    const span = tracer()?.child(`deliver ${output.summary.target}`, output.traceparent, {
      kind: 'client',
      attributes: { 'midwatch.subject': output.origin?.runner, 'midwatch.output.id': output_id },
    });
    const delivery = await write(intent, secrets, this.timeoutMs);
    span?.end(delivery.outcome === 'accepted' ? undefined : delivery.outcome);
    await persist(() => this.log.execute(settleWrite, { output_id, attempt: intent.output.attempt, delivery }));
    return restAfter(output.summary.target, delivery);
  }
}

/** The current runbook says where it goes, so that a wrong URL can be mended before a retry. */
function writeOf(read: Read, id: string): Write {
  const output = read(outputStream, id) as RunOutputState;
  const current = read(runbookStream, output.origin.runner)?.definition;
  const declares = current?.outputs?.some(({ target }) => target === output.summary.target);
  const definition = current && declares ? current : readRevision(read, output.origin);
  return { output, definition, channels: readSettings(read).channels ?? {} };
}
