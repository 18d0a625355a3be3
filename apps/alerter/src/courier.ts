import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type OnApplicationBootstrap, type OnModuleDestroy } from '@nestjs/common';
import { send, sendMail } from '#libs/channels';
import { messageOf, type Delivery, type Read, type Settings } from '#libs/contracts';
import { Database, EventLog, dueStreams, serveTimers } from '#libs/event-log';
import { Installation } from '#libs/host';
import {
  baseUrlOf,
  beginDelivery,
  channelNamed,
  noticeStream,
  settleDelivery,
  withAckLink,
  type OpenNotice,
} from '#libs/incidents';
import { Loops, tracer, wholeNumberVariable, type Loop } from '#libs/platform';
import { readSettings } from '#libs/runs';
import { SecretStore } from '#libs/secrets';
import { AlerterSurroundings } from './surroundings';

const LONGEST_SLEEP_MS = 2000;
/** At once, to one channel. Its pages and its other notices each have this many. */
const CALLS_AT_ONCE = 8;
const SHUTDOWN_MS = 2000;

/** Sends the notices that are due: intent, call, outcome. A channel that hangs holds up only its own. */
@Injectable()
export class Courier implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly timeoutMs = wholeNumberVariable('MIDWATCH_NOTICE_TIMEOUT_MS', 15_000, 100, 300_000);
  /** The notices being sent, for each channel and urgency. */
  private readonly sending = new Map<string, Map<string, Promise<void>>>();
  private loop: Loop | undefined;

  constructor(
    private readonly installation: Installation,
    private readonly database: Database,
    private readonly log: EventLog,
    private readonly secrets: SecretStore,
    private readonly loops: Loops,
    private readonly surroundings: AlerterSurroundings,
  ) {}

  onApplicationBootstrap(): void {
    this.loop = this.loops.start('courier', () => this.dispatch());
  }

  async onModuleDestroy(): Promise<void> {
    await this.loop?.stop();
    const calls = [...this.sending.values()].flatMap((calls) => [...calls.values()]);
    await Promise.race([Promise.all(calls), delay(SHUTDOWN_MS, undefined, { ref: false })]);
  }

  wake(): void {
    this.loop?.wake();
  }

  private async dispatch(): Promise<number> {
    const waitMs = await serveTimers(this.database, noticeStream, async (now) => {
      for await (const notices of dueStreams(this.database, noticeStream, now)) {
        for (const { id, state } of notices) this.start(id, state as OpenNotice);
      }
    });
    return Math.min(waitMs, LONGEST_SLEEP_MS);
  }

  private start(id: string, { channel, body }: OpenNotice): void {
    const key = `${body.kind === 'page' ? 'page' : 'other'} ${channel ?? ''}`;
    const calls = this.sending.get(key) ?? new Map<string, Promise<void>>();
    this.sending.set(key, calls);
    if (calls.has(id) || calls.size >= CALLS_AT_ONCE) return;
    const call = this.deliver(id)
      .then(() => this.wake())
      // The notice's timer is still set, so it comes round again.
      .catch((error: unknown) => this.installation.logger.warn(`Notice ${id} is held up: ${messageOf(error)}`))
      .finally(() => calls.delete(id));
    calls.set(id, call);
  }

  private async deliver(notice_id: string): Promise<void> {
    const { surroundings, timeoutMs } = this;
    const lookup = await this.secrets.lookup();
    const intent = await this.log.execute(
      beginDelivery,
      { notice_id, patienceMs: timeoutMs * 1.25 + 500, surroundings },
      { reply: (read, [event]) => (event?.type === 'notice.attempted' ? intentOf(read, notice_id) : undefined) },
    );
    if (!intent) return;
    const { notice, settings } = intent;
    const body = withAckLink(notice, baseUrlOf(settings, surroundings.gatewayUrl), this.installation.secret);
    const outgoing = { id: notice_id, body };
    const channel = channelNamed(settings, notice.channel);
    const span = tracer()?.child(`notify ${channel?.type ?? 'email'}`, notice.traceparent, {
      kind: 'client',
      attributes: {
        'midwatch.subject': notice.subject,
        'midwatch.notice.id': notice_id,
        'midwatch.notice.kind': body.kind,
        'midwatch.notice.attempt': notice.attempt,
        'midwatch.channel': notice.channel,
      },
    });
    let delivery: Delivery = { outcome: 'rejected', permanent: true, detail: 'the channel is no longer defined' };
    if (channel) delivery = await send(channel, lookup, outgoing, timeoutMs);
    else if (notice.channel === null && settings.owner_email !== undefined) {
      delivery = await sendMail(settings.owner_email, lookup, outgoing, timeoutMs);
    }
    span?.end(delivery.outcome === 'accepted' ? undefined : delivery.outcome);
    await this.log.execute(settleDelivery, { notice_id, attempt: notice.attempt, delivery, surroundings });
  }
}

function intentOf(read: Read, id: string): { notice: OpenNotice; settings: Settings } {
  return { notice: read(noticeStream, id) as OpenNotice, settings: readSettings(read) };
}
